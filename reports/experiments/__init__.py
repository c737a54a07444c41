"""The experiments behind the book. Each gives figures, and no words."""
