"""The command line. Private: the commands and flags are the interface."""
