"""Spreading games over threads, processes or a cluster."""
