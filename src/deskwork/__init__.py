"""Run computer-use agents on real data work, score them, and see why they fail."""
