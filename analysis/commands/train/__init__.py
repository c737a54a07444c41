"""`train`: a net that teaches itself by reinforcement learning. PyTorch is imported only with `trainer`."""
