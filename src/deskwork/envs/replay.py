"""Recorded screens as an environment: one action on each, which is marked and never carried out."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from deskwork.core.actions import Action, ActionLike, parse_action
from deskwork.core.env import Env
from deskwork.core.errors import ActionError
from deskwork.core.observation import Observation
from deskwork.core.outcome import Check, Mark, Verdict


class ReplayEnv(Env):
    """The recording goes on whatever the agent does, and never says whether it was right."""

    is_replay = True

    def __init__(self, goal: str, length: int, abilities: frozenset[str]) -> None:
        super().__init__(abilities)
        self._goal = goal
        self._length = length
        self._marks: list[Mark] = []

    @property
    def instruction(self) -> str:
        return self._goal

    @property
    def finished(self) -> bool:
        return len(self._marks) == self._length

    def step(self, action: ActionLike | Sequence[ActionLike]) -> Observation:
        """Any action uses up the screen, even `done` or one that cannot be read."""
        if self.start().finished:
            return replace(self.observe(), error="The recording has ended.")
        try:
            parsed = parse_action(action)
        except ActionError:
            parsed = None
        self._marks.append(self._mark(len(self._marks), parsed))
        return self.observe()

    def step_through(self, batch: Sequence[Any]) -> Iterator[Observation]:
        """The next screen has ids of its own, so only a batch's first action is marked."""
        seen = self.step(batch[0] if batch else "")
        yield replace(seen, error="A recording takes one action at a time.")

    def evaluate(self) -> Verdict:
        """Steps that the agent never reached count as missed."""
        unreached = range(len(self.start()._marks), self._length)
        marks = self._marks + [self._mark(index, None) for index in unreached]
        right = sum(mark.success for mark in marks)
        check = Check("every step is right", right == len(marks), str(len(marks)), str(right))
        return Verdict([check], marks=tuple(marks))

    def _look(self) -> Observation:
        return self._screen(min(len(self._marks), self._length - 1))

    def _perform(self, action: Action) -> str:
        raise ActionError("A recording cannot be changed.")

    @abstractmethod
    def _screen(self, index: int) -> Observation:
        """What was seen before that step, with the steps before it as its `history`."""

    @abstractmethod
    def _mark(self, index: int, action: Action | None) -> Mark: ...
