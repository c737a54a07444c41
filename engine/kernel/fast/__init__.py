"""The fast path: whole deals with no call back to Python, in which games may change lanes."""
