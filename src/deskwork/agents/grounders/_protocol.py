"""What a grounder is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from deskwork.core.observation import Element, Observation, Point
from deskwork.prompting import Conversation


@dataclass(frozen=True)
class Query:
    # Such as: the "Refund" button in the row "Order 17".
    description: str
    # The whole action in one line, and all that the planner wrote.
    action: str = ""
    reasoning: str = ""
    # The roles that suit the action, as fields suit typing. Empty when any would do.
    roles: frozenset[str] = frozenset()
    # A cross-encoder that ranks candidates in place of `locate`, and the task that it is told.
    ranker: str | None = None
    task: str = ""


@dataclass(frozen=True)
class Grounding:
    # None when nothing on the screen fits.
    target: Element | Point | None
    # The elements that were considered.
    candidates: Sequence[Element] = ()

    def aim(self) -> dict[str, Any]:
        """The target as the fields of an action."""
        if isinstance(self.target, Element):
            return {"element": self.target.id}
        return self.target._asdict() if self.target else {}

    def record(self) -> dict[str, Any]:
        return {"target": self.aim() or None, "candidates": [*map(str, self.candidates)]}


class Grounder(Protocol):
    """A module or an object. One that asks a person also sets `needs_terminal = True`."""

    def ground(self, query: Query, seen: Observation, conversation: Conversation) -> Grounding:
        """Find what the query describes. An `UnusableReplyError` costs the step."""
