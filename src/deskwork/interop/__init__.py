"""Ways in for agents that have a loop of their own, and ways out for what they did."""
