"""Hints, reviews and questions, worked out in other processes."""
