"""Games with a person in one seat: their moves, what the page is shown of them, and where they are kept."""
