"""The agent that follows numbered steps with no model."""

from deskwork.agents.follow.agent import Follow as Follow
