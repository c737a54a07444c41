"""The kinds of player, behind one interface."""
