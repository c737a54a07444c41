"""Advice: sample the hidden cards as one seat sees them, and find what each move is worth."""
