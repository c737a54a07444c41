"""`train`: a net that teaches itself by reinforcement learning. Only `model`, `muon` and `ppo` import PyTorch."""
