"""Proving many tasks. How one is proved is its suite's affair."""
