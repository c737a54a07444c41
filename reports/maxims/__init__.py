"""Maxims: their files, and how they are tested."""
