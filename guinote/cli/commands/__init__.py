"""A module for each command. None imports anything heavy until it runs."""
