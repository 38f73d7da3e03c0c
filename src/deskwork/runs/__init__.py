"""Many episodes: running them side by side, here or on a cluster, and scoring them again."""
