"""SeeAct: say in prose what to do next, then find the element that is meant."""

from deskwork.agents.seeact.agent import SeeAct

__all__ = ["SeeAct"]
