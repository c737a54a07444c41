"""The compiled code that plays many games in lockstep. Private."""
