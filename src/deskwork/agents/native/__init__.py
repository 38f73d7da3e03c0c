"""An agent that works through its vendor's own computer-use tool."""

from deskwork.agents.native.agent import Native

__all__ = ["Native"]
