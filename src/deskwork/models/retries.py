"""When to ask again, and for how long."""

import logging
from collections.abc import Callable
from typing import NoReturn, TypeVar

import tenacity
from tenacity import RetryCallState

from deskwork.core.errors import Fault, ModelRefusedError
from deskwork.models.failures import Failure
from deskwork.models.model import PromptTooLongError

ATTEMPTS = 6
# Rate limits are counted by the minute, and the last two waits alone are longer than that.
ATTEMPTS_IF_BUSY = 8
# A reply that cannot be read is more often a wrong address than bad luck.
ATTEMPTS_IF_GARBLED = 3
# No attempt begins later than this many seconds after the first.
PATIENCE = 300
# Without word from the provider, the wait starts at about a second and doubles.
# The spread keeps parallel episodes from coming back all at once.
_BACKOFF = tenacity.wait_exponential(0.75) + tenacity.wait_random_exponential(0.25)

T = TypeVar("T")


def retry(attempt: Callable[[], T | Failure]) -> T:
    """The first result that is no `Failure`. Raises once there is to be no further attempt."""
    result = tenacity.Retrying(
        retry=tenacity.retry_if_result(_may_mend),
        wait=_wait,
        stop=_is_last,
        before_sleep=_announce,
        retry_error_callback=_give_up,
    )(attempt)
    if not isinstance(result, Failure):
        return result
    if result.kind == "hopeless":
        raise ModelRefusedError(str(result))
    raise (PromptTooLongError if result.kind == "too_long" else Fault)("provider", str(result))


def _may_mend(result: object) -> bool:
    return isinstance(result, Failure) and result.kind not in ("hopeless", "final", "too_long")


def _failure(state: RetryCallState) -> Failure:
    assert state.outcome
    failure: Failure = state.outcome.result()
    return failure


def _attempts(state: RetryCallState) -> int:
    special = {"garbled": ATTEMPTS_IF_GARBLED, "busy": ATTEMPTS_IF_BUSY}
    return special.get(_failure(state).kind, ATTEMPTS)


def _is_last(state: RetryCallState) -> bool:
    too_late = tenacity.stop_before_delay(PATIENCE)
    return state.attempt_number >= _attempts(state) or too_late(state)


def _wait(state: RetryCallState) -> float:
    asked = _failure(state).retry_after
    if asked is None or state.attempt_number >= ATTEMPTS:  # By now its word has proved too hopeful.
        return max(asked or 0, _BACKOFF(state))
    return asked


def _announce(state: RetryCallState) -> None:
    which = f"attempt {state.attempt_number + 1} of {_attempts(state)}"
    plan = f"Retrying in {state.upcoming_sleep:.1f} s ({which})."
    logging.getLogger("deskwork").warning("%s. %s", _failure(state).cause, plan)


def _give_up(state: RetryCallState) -> NoReturn:
    failure, why = _failure(state), f"Gave up after attempt {state.attempt_number}."
    if state.upcoming_sleep >= PATIENCE:
        why = f"It asks for a wait of {state.upcoming_sleep:.0f} s, which is too long."
    message = f"{failure.cause}. {why} {failure.remedy}".strip()
    raise ModelRefusedError(message) if failure.kind == "absent" else Fault("provider", message)
