"""`env`: the game as an environment for reinforcement learning."""
