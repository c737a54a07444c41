"""`train`: a net that teaches itself by reinforcement learning. Only `model` and `ppo` import PyTorch."""
