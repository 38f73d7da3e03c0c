"""Following a live episode along the reference, up to the point where they part."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from deskwork.core.actions import Press, Type
from deskwork.core.steps import Step
from deskwork.diagnosis.steps import ReferenceStep
from deskwork.store.taken_actions import TakenAction

_ENTER = Press(keys="enter")

Pair = tuple[ReferenceStep, TakenAction]


@dataclass
class Walk:
    # The step that the agent had come to.
    reached: ReferenceStep
    # What it did in place of that step. After that its screens are not the reference's.
    departure: TakenAction | None = None
    # Whether it took every step, leaving at most the plain `done`.
    is_complete: bool = False
    # Right actions that could not be done.
    refused: list[Pair] = field(default_factory=list)
    # Right actions that it took before the screen was ready.
    hasty: list[Pair] = field(default_factory=list)


def walk_along(steps: Sequence[ReferenceStep], actions: Iterable[TakenAction]) -> Walk:
    ahead = [part for step in steps for part in _step_in_parts(step)]
    walk = Walk(ahead.pop(0))
    for taken in chain.from_iterable(map(_action_in_parts, actions)):
        step = walk.reached
        if not step.is_done_by(taken):
            if step.is_prepared_by(taken):
                continue
            walk.departure = taken
            break
        if taken.error:
            walk.refused.append((step, taken))
            continue
        if not all(map(taken.seen.shows, step.awaits)):
            walk.hasty.append((step, taken))
        walk.reached = ahead.pop(0) if ahead else step
        walk.is_complete = walk.reached is step or walk.reached.is_finish
    return walk


def _ends_with_enter(taken: TakenAction) -> bool:
    return isinstance(taken.action, Type) and taken.action.text.endswith("\n") and not taken.error


def _action_in_parts(taken: TakenAction) -> Iterator[TakenAction]:
    """Enter becomes an action of its own on both sides, so that it may be given either way."""
    yield taken
    if _ends_with_enter(taken):
        yield replace(taken, action=_ENTER)


def _step_in_parts(step: ReferenceStep) -> Iterator[ReferenceStep]:
    yield step
    if _ends_with_enter(step.taken):
        pressing = Step(step.step.sentence, _ENTER.model_dump())
        yield ReferenceStep(step.number, pressing, replace(step.taken, action=_ENTER))
