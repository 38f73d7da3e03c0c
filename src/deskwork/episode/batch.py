"""A decision as the steps that it takes: one, or one for each action of a batch."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from deskwork.core.actions import batch_in, parse_action
from deskwork.core.agent import Decision
from deskwork.core.env import MAX_BATCH, Env
from deskwork.core.errors import ActionError
from deskwork.core.observation import Observation

PendingStep = tuple[Decision, Callable[[], Observation]]


def steps_of(decision: Decision, env: Env, steps_left: int) -> list[PendingStep]:
    """What to record for each step, and the call that takes it. Stop at the first error."""
    batch = batch_in(decision.action)
    if not batch or len(batch) > MAX_BATCH:
        return [(decision, partial(env.step, decision.action))]
    last = next((at for at, action in enumerate(batch) if _ends_episode(action)), len(batch))
    batch = batch[: min(last + 1, steps_left)]
    take_next = partial(next, env.step_through(batch))
    # The thought, the details and the usage go with the first, so that they count once.
    decisions = [replace(decision, action=batch[0]), *map(Decision, batch[1:])]
    return [
        (replace(each, details={**each.details, "batch": [number, len(batch)]}), take_next)
        for number, each in enumerate(decisions, 1)
    ]


def _ends_episode(action: object) -> bool:
    with suppress(ActionError):
        return parse_action(action).ends_episode
    return False
