"""Questions about the decisions made at a table."""
