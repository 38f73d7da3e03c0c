"""A desktop on which nothing that the agent does can earn it an error."""

import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from deskwork.core.actions import Action
from deskwork.core.errors import DeskworkError, Fault
from deskwork.core.observation import Observation
from deskwork.core.options import EnvOptions
from deskwork.core.outcome import Check, Verdict
from deskwork.envs.desktop.base import SandboxEnv, owned_by
from deskwork.envs.desktop.blame import agent_ended_it, agent_has_acted, are_alike, outlasts
from deskwork.envs.desktop.session import BROWSER, BUS, DISPLAY, MANAGER
from deskwork.provision.catalog import App


class BlamingEnv(SandboxEnv):
    def __init__(self, apps: list[App], options: EnvOptions, source: Path | None = None) -> None:
        super().__init__(apps, options, source)
        # Set once the agent has broken a look or an action.
        self._failure: Verdict | None = None
        self._checking_since: float | None = None
        self._raised_by_check: Fault | None = None
        # The last fault that proved not to be the agent's.
        self._excused: Fault | None = None
        self._untouched: BlamingEnv | None = None
        self._blame_log: dict[str, str] = {}

    def evaluate(self) -> Verdict:
        self.start()
        if self._failure:
            return self._failure
        self._checking_since, self._raised_by_check = time.monotonic(), None
        try:
            verdict = self._evaluate_or_blame()
        except Exception:
            self._checking_since = None
            raise
        # Not in a `finally`: after an interrupt at its time limit, `blame` must know of the check.
        self._checking_since = None
        return verdict

    def _evaluate_or_blame(self) -> Verdict:
        try:
            return super().evaluate()
        except Fault as fault:
            self._raised_by_check = fault
            if verdict := self.blame(fault):
                return verdict
            raise

    def blame(self, fault: Fault) -> Verdict | None:
        """Once the agent has acted, a fault is its failure unless there is evidence otherwise."""
        since = self._checking_since
        if fault is self._excused or self._is_not_the_agents(fault, since):
            self._excused = fault
            return None
        self.damage = fault.message
        self._blame_log = {"blame": f"{fault}\n{fault.log}"}
        name = "the desktop still works" if since is None else "the result can be checked"
        verdict = Verdict([Check(name, False, "no fault", fault.message)])
        if since is None:
            self._failure, self._wrecked = verdict, True
        return verdict

    def logs(self) -> dict[str, str]:
        return super().logs() | self._blame_log

    @abstractmethod
    def _afresh(self) -> "BlamingEnv":
        """The same task on another desktop, which has not started."""

    def _close(self) -> None:
        if self._untouched:
            self._untouched.close()
        super()._close()

    def _look(self) -> Observation:
        if not self._failure:
            with self._blaming():
                return super()._look()
        return Observation(self._black(), [], "", error=f"The desktop is broken: {self.damage}")

    def _perform(self, action: Action) -> str:
        with self._blaming():
            return super()._perform(action)
        return "After this action, the desktop is broken."

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        """A fault that is the agent's ends its episode, and is not raised."""
        try:
            with owned_by("harness", passing=DeskworkError):
                yield
        except Fault as fault:
            if not self.blame(fault):
                raise

    def _is_not_the_agents(self, fault: Fault, checking_since: float | None) -> bool:
        """Look for evidence of that."""
        if self._closed or not agent_has_acted(self.used) or self.session.sandbox.has_ended:
            return True
        with suppress(Fault):  # A desktop that does not answer is no evidence.
            ended = self.session.ended()
            watched = ended.keys() & {DISPLAY, MANAGER, BUS, BROWSER, *self._servers()}
            if not all(agent_ended_it(ended[name], self.used) for name in watched):
                return not self.session.passed_limit()
        return checking_since is not None and self._fails_untouched(checking_since)

    def _fails_untouched(self, checking_since: float) -> bool:
        """Whether the check breaks in the same way on a fresh desktop that no agent has touched."""
        seconds = time.monotonic() - checking_since
        # The time limit may pass during this very search, after the check has raised.
        raised = self._raised_by_check
        self._untouched = self._afresh()
        self._untouched.has_screen = self.has_screen
        with suppress(Fault), self._untouched as untouched:
            if not raised:
                return outlasts(untouched.evaluate, seconds)
            try:
                untouched.evaluate()
            except Fault as again:
                return are_alike(raised, again)
        # Or it cannot even start, since a host that it works on is down.
        gateway = self._untouched._gateway
        return bool(gateway and gateway.proxy.log.has_failure)
