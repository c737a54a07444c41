"""`review`: what each choice of a game cost, and how much was luck."""
