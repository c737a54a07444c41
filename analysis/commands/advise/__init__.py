"""`advise`: the best card in a position."""
