"""Whose doing it is when a program in the sandbox has ended, or a check has broken."""

import re
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

from deskwork.core.actions import action_types
from deskwork.core.errors import DeskworkError, Fault

_PASSIVE = action_types(lambda kind: kind.is_passive)
_CAN_SIGNAL = action_types(lambda kind: kind.uses_keyboard or kind.runs_code)


def agent_ended_it(status: int, used: set[str]) -> bool:
    """Judge from how it ended and from the types of action that the agent has used.

    The kernel does not say who sent a signal. Where the agent had the means, it gets the blame, or
    else killing the application would be a way to turn a failure into an uncounted error.
    """
    # A crash is a signal too, and a keyboard can send any. A click can only close a program.
    return bool(used & _CAN_SIGNAL) or (status == 0 and agent_has_acted(used))


def agent_has_acted(used: set[str]) -> bool:
    return bool(used - _PASSIVE)


def are_alike(one: Fault, other: Fault) -> bool:
    """Whether two faults say the same, but for numbers and the random names of temporary files."""
    first, second = (re.sub(r"/tmp/[\w.-]+|0x\w+|\d+", "", str(fault)) for fault in (one, other))
    return first == second


def outlasts(work: Callable[[], object], seconds: float) -> bool:
    def attempt() -> None:
        with suppress(DeskworkError):
            work()

    worker = threading.Thread(target=attempt, daemon=True)
    worker.start()
    worker.join(seconds)
    return worker.is_alive()


def describe(name: str, status: int) -> str:
    if status < 0:
        return f"{name} was stopped by {_signal_name(status) or f'signal {-status}'}"
    return f"{name} exited with status {status}"


def _signal_name(status: int) -> str | None:
    return next((known.name for known in signal.Signals if known == -status), None)
