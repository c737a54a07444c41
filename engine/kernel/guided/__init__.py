"""Compiled search guided by a net: its prior over the cards, and Bayesian inference of the hidden ones."""
