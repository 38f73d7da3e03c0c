"""MindAct, the text-only baseline: ranked candidates, five at a time, in rounds."""

from deskwork.agents.mindact.agent import MindAct

__all__ = ["MindAct"]
