"""Queries in the kernel: finding the turns at which a condition holds, and keeping the games' states there."""
