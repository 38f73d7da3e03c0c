"""Laying each failed step on planning, grounding, action or the environment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from deskwork.core.actions import Done, Fail, Wait
from deskwork.core.outcome import Outcome
from deskwork.diagnosis.live import Walk
from deskwork.diagnosis.steps import ReferenceStep
from deskwork.store.taken_actions import TakenAction

Cause = Literal["planning", "grounding", "action", "environment"]
CAUSES: tuple[Cause, ...] = get_args(Cause)
Mode = Literal["online", "offline", "told"]

# A cause, and the evidence for it.
Blame = tuple[Cause, str]

_RIGHT_WHEN_TOLD: Blame = ("planning", "It does this step when it is told to.")


@dataclass(frozen=True)
class Failure:
    mode: Mode
    step: ReferenceStep
    # None if the agent took no action.
    taken: TakenAction | None
    cause: Cause
    why: str
    # Why it may be a valid way and no failure at all.
    doubt: str | None = None


def blame_when_told(step: ReferenceStep, told: TakenAction) -> Blame | None:
    """What goes wrong once the plan is given, if anything does."""
    if step.is_done_by(told):
        return None
    if told.action is None:
        return "action", "Told the step, it gives no action that can be read."
    if isinstance(told.action, Done) and not isinstance(step.taken.action, Done):
        return "planning", "Told the step, it says that the work is done."
    if step.step.target and isinstance(told.action, Wait | Fail):
        return "grounding", "Told the step, it does not find the target."
    if step.step.target and told.aims and not step.has_target_of(told):
        return "grounding", "Told the step, it aims at something else."
    return "action", "Told the step, it gives another operation or value."


def offline_failures(
    steps: Sequence[ReferenceStep],
    offline: Sequence[TakenAction],
    told: Sequence[TakenAction],
    other_plan: bool,
) -> Iterator[Failure]:
    """The same screen with and without the plan tells a wrong choice from a wrong aim."""
    for step, unaided, aided in zip(steps, offline, told, strict=True):
        blame = blame_when_told(step, aided)
        if not step.is_done_by(unaided):
            doubt = _doubt(step, unaided, other_plan and not blame)
            yield Failure("offline", step, unaided, *(blame or _RIGHT_WHEN_TOLD), doubt)
        if blame:
            yield Failure("told", step, aided, *blame, _doubt(step, aided, False))


def online_failures(walk: Walk, outcome: Outcome, blames: dict[int, Blame]) -> Iterator[Failure]:
    """`blames` says, by step number, what went wrong when the agent was told that step."""
    for step, taken in walk.refused:
        yield Failure("online", step, taken, "environment", f"It was refused: {taken.error}")
    step = walk.reached
    if outcome.fault_owner in ("application", "harness"):
        yield Failure("online", step, None, "environment", str(outcome.fault))
    if outcome.status != "failed" or (walk.refused and walk.refused[-1][0] is step):
        return
    if walk.departure and walk.departure.action is None:
        yield Failure("online", step, walk.departure, "action", "Its action could not be read.")
    elif walk.departure or not walk.is_complete:
        blame = blames.get(step.number, _RIGHT_WHEN_TOLD)
        if step.is_finish:
            blame = "planning", "It goes on, or gives up, when the work is done."
        yield Failure("online", step, walk.departure, *blame)
    elif walk.hasty:
        yield Failure("online", *walk.hasty[0], "planning", "It does not wait for the screen.")
    else:
        why = "It takes every step as the reference does, and the checks still fail."
        yield Failure("online", step, None, "environment", why)


def _doubt(step: ReferenceStep, taken: TakenAction, other_plan: bool) -> str | None:
    if step.is_prepared_by(taken):
        return "It may have been about to do the step with its next action."
    return (
        "It passed online by a plan of its own, which this may belong to." if other_plan else None
    )
