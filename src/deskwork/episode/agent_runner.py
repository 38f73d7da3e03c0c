"""Running an agent so that nothing that it does or returns can harm more than its own episode."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import get_args

from deskwork.core.actions import batch_in, parse_action
from deskwork.core.agent import Agent, Decision, plain_json
from deskwork.core.errors import ActionError, Fault, Owner, headline
from deskwork.core.observation import Observation
from deskwork.episode.deadline import DeadlineRunner

_OTHER_OWNERS = tuple(owner for owner in get_args(Owner) if owner != "agent")


class AgentCrashError(Fault):
    """The agent's own failure, so the state is checked as it stands."""


class AgentRunner:
    """Makes the agent and takes all its turns on one thread, as thread-bound libraries need."""

    def __init__(self, make_agent: Callable[[], Agent]) -> None:
        self._make_agent = make_agent
        self._agent: Agent | None = None
        self._runner = DeadlineRunner()

    def decide(self, instruction: str, seen: Observation, seconds: float) -> Decision:
        """Raises `AgentCrashError`, `OverdueError`, or a `Fault` that the agent has reported."""
        return self._runner.call(partial(self._act, instruction, seen), seconds, "agent", "acting")

    def close(self) -> None:
        self._runner.close()

    def _act(self, instruction: str, seen: Observation) -> Decision:
        try:
            if self._agent is None:
                self._agent = self._make_agent()
            chosen = self._agent.act(instruction, seen)
            return _plain(chosen if isinstance(chosen, Decision) else Decision(chosen))
        except BaseException as error:  # Ctrl-C goes to the main thread, so it is never this.
            if _is_anothers_fault(error):
                raise
            raise AgentCrashError("agent", headline(error), traceback.format_exc()) from None


def _plain(decision: Decision) -> Decision:
    """A copy that JSON can hold. Whatever the agent's objects raise is raised on its own thread."""
    for action in batch_in(decision.action) or [decision.action]:
        with suppress(ActionError):  # The agent is told of that, and goes on.
            parse_action(action)
    details = plain_json(decision.details)
    return replace(decision, thought=str(decision.thought or ""), details=details)


def _is_anothers_fault(error: BaseException) -> bool:
    return (
        isinstance(error, Fault)
        and getattr(error, "owner", None) in _OTHER_OWNERS
        and all(isinstance(getattr(error, part, None), str) for part in ("message", "log"))
    )
