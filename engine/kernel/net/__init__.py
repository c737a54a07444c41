"""Neural nets in the kernel: integer inference in the manner of chess's NNUE."""
