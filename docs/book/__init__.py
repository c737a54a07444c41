"""The strategy book, as `make book` writes it."""
