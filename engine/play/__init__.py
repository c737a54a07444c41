"""Driving the kernel from Python: blocks, whole games, and their traces."""
