"""Many episodes: running them side by side, proofs and reports."""
