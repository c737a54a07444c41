"""`tournament`: a round robin with ratings."""
