"""Compiled search: determinisation, rollouts and the alpha-beta solver."""
