"""What an agent is."""

from typing import Protocol

from deskwork.core.actions import ActionLike
from deskwork.core.observation import Observation


class Agent(Protocol):
    """Made afresh for each episode, with no arguments.

    A class may also set `needs`, the action types that it cannot work without, and `instruction`,
    the kind that it gets when the user names none.
    """

    def act(self, instruction: str, seen: Observation) -> ActionLike:
        """The next action. `done` or `fail` ends the episode."""
