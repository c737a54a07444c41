"""The numba machinery: SIMD types, linking and the compile cache."""
