"""Single games: a game in progress, records and typed positions."""
