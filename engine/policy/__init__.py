"""Policies as users name and write them: files, `extends`, overrides and Python functions."""
