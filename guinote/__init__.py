"""Find out what works in Guiñote by playing millions of games."""
