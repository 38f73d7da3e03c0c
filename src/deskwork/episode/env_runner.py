"""Calling an environment so that it cannot hang its episode."""

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from deskwork.core.actions import Done, Fail
from deskwork.core.env import Env
from deskwork.core.errors import Fault, Owner
from deskwork.core.observation import Observation
from deskwork.core.options import Limits
from deskwork.core.outcome import Verdict
from deskwork.episode.deadline import DeadlineRunner
from deskwork.store.files import WriteError

T = TypeVar("T")

CLOSE_SECONDS = 90


class EnvRunner:
    """Each call has a time limit, and an owner whose fault it is if the limit passes."""

    def __init__(self, open_env: Callable[[], Env], limits: Limits) -> None:
        self.opened: Env | None = None
        self.abandoned = False
        # Trouble that changes no score.
        self.logs: dict[str, str] = {}
        self._open_env, self._limits = open_env, limits
        self._runner = DeadlineRunner()

    @property
    def env(self) -> Env:
        assert self.opened, "start the episode first"
        return self.opened

    def start(self) -> None:
        seconds = self._limits.max_start_seconds
        self.opened = self._call(self._open_env, seconds, "task", "making the task")
        self._call(self.env.start, seconds, "application", "starting")

    def instruction(self) -> str:
        seconds = self._limits.max_action_seconds
        return self._call(lambda: self.env.instruction, seconds, "task", "the instruction")

    def observe(self, what: str, act: Callable[[], Observation] | None = None) -> Observation:
        return self._call(act or self.env.observe, self._limits.max_action_seconds, "harness", what)

    def check(self, last_word: Done | Fail | None = None, release: bool = False) -> Verdict:
        """With `release`, held keys and buttons are let go first."""
        evaluate = partial(self.env.evaluate_after, last_word) if last_word else self.env.evaluate
        try:
            if release:
                seconds = self._limits.max_action_seconds
                self._call(self.env.release, seconds, "harness", "releasing")
            return self._call(evaluate, self._limits.max_check_seconds, "checker", "the check")
        except Fault as fault:
            if verdict := self.blame(fault):
                return verdict
            raise

    def blame(self, fault: Fault) -> Verdict | None:
        """The agent's failure, if the environment lays this fault on it."""
        try:
            blame = partial(self.env.blame, fault)
            # It may start the task afresh, and check that.
            seconds = self._limits.max_start_seconds + 2 * self._limits.max_check_seconds
            return self._call(blame, seconds, "harness", "laying the blame")
        except Exception:
            self.logs["blame"] = traceback.format_exc()
            return None

    def keep_end_state(self, folder: Path) -> None:
        try:
            keep = partial(self.env.keep_end_state, folder)
            self._call(keep, self._limits.max_check_seconds, "harness", "keeping the end state")
        except WriteError:
            raise
        except Exception as error:
            self.logs["end-state"] = f"No end state was kept: {error}\n"

    def all_logs(self) -> dict[str, str]:
        try:
            return (self.opened.logs() if self.opened else {}) | self.logs
        except Exception:
            return self.logs | {"logs": traceback.format_exc()}

    def abandon(self) -> None:
        """Close it from any thread, which also breaks a call that is under way."""
        self.abandoned = True
        if self.opened:
            self.opened.close()

    def close(self, keep_open: bool) -> None:
        try:
            if self.opened and (self.abandoned or not keep_open):
                self._runner.call(self.opened.close, CLOSE_SECONDS, "harness", "closing")
        except Exception:
            self.logs["closing"] = traceback.format_exc()
        self._runner.close()

    def _call(self, function: Callable[[], T], seconds: float, owner: Owner, what: str) -> T:
        if self.abandoned:
            raise InterruptedError
        return self._runner.call(function, seconds, owner, what)
