"""The agent that takes a recorded episode's actions again, by what their targets were."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from deskwork.agents.reference import AIMS, PATIENCE_SECONDS, pause_after
from deskwork.core.actions import Abort, Action, Aimed, Done, Drag, Fail, Wait
from deskwork.core.agent import Decision
from deskwork.core.locators import aims_of, element_of, lasting_words, locator_for
from deskwork.core.observation import Box, Observation
from deskwork.core.steps import Find
from deskwork.store.episode_folder import TakenStep

# How much of what was new on the recorded screen must show before its action is taken.
SHARE_SHOWN = 0.9


class ReplayError(Exception):
    """The screen does not allow what was done on the recorded one."""


@dataclass(frozen=True)
class _Recorded:
    number: int
    action: Action
    # For each of its aims, the element there and where it stood. None for a point on no element.
    targets: list[tuple[Find, Box] | None]
    # The words that had appeared since the action before it, and how long to wait for them.
    awaited: set[str]
    patience: float
    failed: bool


class Replayer:
    def __init__(self, steps: Iterable[TakenStep], aborted: bool = False) -> None:
        self._pending = _recorded(steps)
        self._aborted = aborted
        self._last: _Recorded | None = None
        self._refusals = 0
        self._since = time.monotonic()

    def act(self, instruction: str, seen: Observation) -> Action | Decision:
        self._note_result(seen)
        if not self._pending:
            return Done()
        step, waited = self._pending[0], time.monotonic() - self._since
        shown = len(step.awaited & lasting_words(seen.text)) >= SHARE_SHOWN * len(step.awaited)
        aims = [_aim(*pair, seen) for pair in zip(aims_of(step.action), step.targets, strict=True)]
        if None in aims and waited > PATIENCE_SECONDS:
            find, _ = step.targets[aims.index(None)] or (None, None)
            raise ReplayError(f"step {step.number}: the screen has no single {find}")
        # An element that is there is the best sign that the screen is ready.
        has_element = any(aim and "element" in aim for aim in aims)
        if None in aims or not (shown or has_element or waited > step.patience):
            return Wait(seconds=pause_after(waited))
        self._last = self._pending.pop(0)
        if self._aborted and isinstance(step.action, Fail):
            return Abort(reason=step.action.reason)
        action = _aimed(step.action, [aim for aim in aims if aim])
        return Decision(action, f"Step {step.number} of the recording.")

    def _note_result(self, seen: Observation) -> None:
        last, self._last = self._last, None
        if last and seen.error and not last.failed:
            self._refusals += 1
            # Code may have done part of its work, so only what is aimed gets another try.
            if self._refusals == AIMS or not last.targets:
                raise ReplayError(f"step {last.number}: {seen.error}")
            self._pending.insert(0, last)
        elif last:
            self._refusals, self._since = 0, time.monotonic()


def _recorded(steps: Iterable[TakenStep]) -> list[_Recorded]:
    found: list[_Recorded] = []
    earlier: set[str] | None = None
    seconds = 0.0
    for before, step in pairwise(steps):
        seconds += step.seconds
        if not step.action or step.is_look:
            continue
        aims = aims_of(step.action)
        targets = [_target(aim, before.seen) for aim in aims]
        if any(aim.element is not None and not t for aim, t in zip(aims, targets, strict=True)):
            continue  # It named no usable element, and so did nothing.
        awaited: set[str] = set()
        patience = min(5 + 2 * seconds, PATIENCE_SECONDS)
        if not isinstance(step.action, Wait):
            words = lasting_words(before.seen.text)
            awaited, earlier, seconds = words - (words if earlier is None else earlier), words, 0
        failed = bool(step.seen.error)
        found.append(_Recorded(step.number, step.action, targets, awaited, patience, failed))
    return found


def _target(aim: Aimed, seen: Observation) -> tuple[Find, Box] | None:
    element = element_of(aim, seen)
    find = element and locator_for(element, seen)
    return (find, element.box) if element and find else None


def _aim(aim: Aimed, target: tuple[Find, Box] | None, seen: Observation) -> dict[str, Any] | None:
    """The same target on this screen, or None if its element is not here yet."""
    found = target[0].all(seen) if target else []
    if aim.x is None or aim.y is None:
        return {"element": found[0].id} if len(found) == 1 else None
    if target and len(found) == 1:  # A point moves with the element that it was on.
        then, now = target[1], found[0].box
        return {"x": aim.x + now.x - then.x, "y": aim.y + now.y - then.y}
    return {"x": aim.x, "y": aim.y}


def _aimed(action: Action, aims: list[dict[str, Any]]) -> Action:
    if isinstance(action, Drag):
        places = {"source": aims[0], "waypoints": aims[1:-1], "target": aims[-1]}
        return Drag.model_validate(action.model_dump() | places)
    return action.model_copy(update=aims[0]) if aims else action
