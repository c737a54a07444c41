"""`what_if`: the effect of a change of rules."""
