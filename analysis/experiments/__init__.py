"""Experiments: tables played on the same shuffles, and what is worked out from them."""
