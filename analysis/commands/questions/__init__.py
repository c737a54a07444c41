"""`spot` and `measure`: questions about single decisions."""
