"""The actions of a finished episode, each with the screen that it was chosen on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from deskwork.core import actions as a
from deskwork.core.locators import element_of
from deskwork.core.observation import Element, Observation
from deskwork.store.episode_folder import EpisodeFolder

_CLICKS = {1: "CLICK", 2: "DOUBLE_CLICK", 3: "TRIPLE_CLICK"}


@dataclass(frozen=True)
class TakenAction:
    seen: Observation
    # None for one that could not be read.
    action: a.Action | None
    # Why it could not be done.
    error: str | None = None

    @property
    def aims(self) -> list[a.Aimed]:
        """Its target, or both ends of a drag."""
        if isinstance(self.action, a.Drag):
            return [self.action.source, self.action.target]
        return [self.action] if isinstance(self.action, a.Aimed) and self.action.has_target else []

    @property
    def elements(self) -> list[Element]:
        return [element for aim in self.aims if (element := element_of(aim, self.seen))]

    @property
    def operation(self) -> str:
        if isinstance(self.action, a.Click):
            button = "" if self.action.button == "left" else f"{self.action.button.upper()}_"
            return button + _CLICKS[self.action.count]
        return self.action.type.upper() if self.action else "UNREADABLE"

    @property
    def value(self) -> str:
        if isinstance(self.action, a.Scroll):
            return f"{self.action.dx:g}, {self.action.dy:g}"
        fields = ("text", "option", "keys", "url", "path", "answer", "reason", "code")
        return next(filter(None, (getattr(self.action, name, None) for name in fields)), "")

    def __str__(self) -> str:
        """As Mind2Web writes an action: [textbox] City -> TYPE: Oslo."""
        done = f"{self.operation}: {self.value}" if self.value else self.operation
        targets = " to ".join(_target_in_words(aim, self.seen) for aim in self.aims)
        return f"{targets} -> {done}" if targets else done


def actions_in(folder: EpisodeFolder) -> Iterator[TakenAction]:
    """Every action but the waits."""
    for before, step in pairwise(folder.steps()):
        if not isinstance(step.action, a.Wait):
            yield TakenAction(before.seen, step.action, step.seen.error)


def _target_in_words(aim: a.Aimed, seen: Observation) -> str:
    if element := element_of(aim, seen):
        return f"[{element.role}] {element.name}".strip()
    return f"[no element {aim.element}]" if aim.x is None else f"[point] {aim.x:g}, {aim.y:g}"
