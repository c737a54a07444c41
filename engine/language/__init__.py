"""The policy language: from a TOML file to a program for the kernel. Private."""
