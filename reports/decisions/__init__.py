"""Single decisions: two choices in one situation, priced by playing the game out with each."""
