"""Rules for an agent on a live website, enforced by the environment and not by the agent."""
