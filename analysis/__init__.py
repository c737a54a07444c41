"""Parallel runs, statistics and charts. Private: import from `guinote`."""
