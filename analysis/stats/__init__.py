"""Statistics: estimates, intervals and ratings."""
