"""Compiled search: worlds, the belief that weighs them, the race between cards, and the alpha-beta solver."""
