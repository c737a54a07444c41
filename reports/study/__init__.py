"""The experiments that reports share."""
