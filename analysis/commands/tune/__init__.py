"""`tune`: better params and rules for a policy."""
