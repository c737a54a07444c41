"""Nets as data: their files, and their weights laid out for the kernel."""
