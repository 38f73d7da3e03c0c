"""What the outcomes of runs add up to."""
