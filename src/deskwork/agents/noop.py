"""The agent that does nothing, which every task must fail."""

from deskwork.core.actions import Done
from deskwork.core.observation import Observation


class Noop:
    def act(self, instruction: str, seen: Observation) -> Done:
        return Done()
