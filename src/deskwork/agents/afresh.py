"""Giving the reference's history to an agent that keeps only its own."""

from collections.abc import Callable

from deskwork.core.actions import ActionLike
from deskwork.core.agent import Agent, Decision
from deskwork.core.observation import Observation
from deskwork.prompting.prompts import prompt


class Afresh:
    """A new agent for each recorded step, whose instruction says what has been done."""

    def __init__(self, make_agent: Callable[[], Agent]) -> None:
        self._make_agent = make_agent

    def act(self, instruction: str, seen: Observation) -> ActionLike | Decision:
        if seen.history:
            done = "\n".join(f"- {' '.join(action.split())}" for action in seen.history)
            instruction = prompt(__file__, "afresh", task=instruction, done=done)
        return self._make_agent().act(instruction, seen)
