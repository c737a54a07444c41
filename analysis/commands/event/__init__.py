"""`event`: which format finds the best pair, and how long it takes."""
