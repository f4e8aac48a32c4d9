"""Experiments: one run, batches of runs, and their comparison."""
