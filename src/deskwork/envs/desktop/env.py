"""The environment in which an agent works one task."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from deskwork.core.actions import Action, Fail
from deskwork.core.desk import Desk
from deskwork.core.errors import DeskworkError, Fault
from deskwork.core.guest import end_state
from deskwork.core.observation import Observation
from deskwork.core.options import EnvOptions
from deskwork.core.outcome import Check, Verdict
from deskwork.core.task import Task
from deskwork.envs.desktop.base import SIZE as SIZE
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.envs.desktop.base import owned_by as owned_by
from deskwork.envs.desktop.blame import agent_has_acted, are_alike, could_send_signals, outlasts
from deskwork.envs.desktop.checking import run_check
from deskwork.envs.desktop.end_state import EndState, NoEndStateError
from deskwork.envs.desktop.giving_up import with_last_word
from deskwork.envs.desktop.isolation import TaskDesk
from deskwork.envs.desktop.preparation import Preparation, RecordingDesk, digest
from deskwork.envs.desktop.session import BROWSER, BUS, DISPLAY, MANAGER, Session
from deskwork.provision.catalog import BUILT_IN, App
from deskwork.sandbox.compartments import Compartments
from deskwork.sandbox.layout import Layout


class TaskEnv(SandboxEnv):
    """One task at one seed, on a desktop of its own."""

    desk: TaskDesk

    def __init__(
        self, task: Task, apps: list[App], options: EnvOptions, source: Path | None = None
    ) -> None:
        super().__init__(apps, options, source)
        self.task = task
        # Set once the agent has broken a look or an action.
        self._failure: Verdict | None = None
        self._checking_since: float | None = None
        self._raised_by_check: Fault | None = None
        # The last fault that proved not to be the agent's.
        self._excused: Fault | None = None
        self._untouched: TaskEnv | None = None
        self._blame_log: dict[str, str] = {}

    @property
    def instruction(self) -> str:
        self.start()  # A task may choose its names while it prepares.
        with owned_by("task"):
            return self.task.instruction(self._options.instruction)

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

    def keep_end_state(self, folder: Path) -> None:
        for app in self._apps:
            if app.protected and app.protected.in_memory:
                raise NoEndStateError(f"{app.title} keeps its data in memory")
        ended = self.session.ended().keys() & {DISPLAY, MANAGER, BUS, *self._servers()}
        if self._wrecked or ended or self.compartments.protected_folder_moved():
            raise NoEndStateError("the desktop or a server was broken, which files do not show")
        is_shipped = self._source and self._source.is_relative_to(BUILT_IN.resolve())
        EndState(
            source=None if is_shipped else self._source,
            drawn=self._drawn(),
            preparation=self.preparation,
            used=sorted(self.used),
        ).keep(self.session.sandbox.guest, folder)

    def logs(self) -> dict[str, str]:
        return super().logs() | self._blame_log

    def _new_session(self, layout: Layout) -> Session:
        protected = [app.protected for app in self._apps if app.protected]
        self.compartments = Compartments(layout, protected)
        return Session(self.compartments, self._size)

    def _new_desk(self, session: Session) -> TaskDesk:
        tools = {name for app in self._apps for name in app.desktop_servers}
        return TaskDesk(session, lambda: self.conclusion, self.has_screen, self.compartments, tools)

    def _prepare(self) -> None:
        has_page = self.task.interface != "cli" and any(app.browser for app in self._apps)
        if self.has_screen and has_page:
            self.session.start_browser_early()
        self.session.sandbox.guest.call(end_state.note_layout)
        self.preparation = self._run_prepare(RecordingDesk(self.desk))
        self.compartments.keep_profile()
        self.session.await_early_browser()

    def _run_prepare(self, desk: RecordingDesk) -> Preparation:
        self.task.prepare(cast(Desk, desk))
        desk.active = False
        self._draws = self.task.random.getstate()
        return desk.preparation

    def _drawn(self) -> str:
        return digest(self.task.goal(), self._draws)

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

    def _check(self) -> Verdict:
        verdict = run_check(self.task, self.desk)
        if damage := self._tampering(verdict.has_kinds):
            self.damage = damage
            return Verdict([Check("the application is still running", False, found=damage)])
        if not verdict.has_kinds:  # Such a task judges giving up for itself.
            return verdict
        reason = self.conclusion.reason if isinstance(self.conclusion, Fail) else None
        return Verdict(
            with_last_word(verdict.checks, self.task.obstacle(), self.desk.gave_up, reason)
        )

    def _tampering(self, has_kinds: bool) -> str | None:
        """Why the check cannot be believed. Anything may answer on an ended server's port."""
        if self.compartments.protected_folder_moved():
            return "an application's own folder was moved or locked"
        trusted = {name for app in self._apps if app.protected for name in app.protected.servers}
        if has_kinds:
            trusted |= self.desk.servers.keys() - self.desk.desktop_servers
        return self._agents_damage([*trusted]) if trusted & self.session.ended().keys() else None

    def _agent_ended_it(self, status: int) -> bool:
        # A crash is a signal too, and a keyboard can send any.
        return could_send_signals(self.used) or super()._agent_ended_it(status)

    def _is_not_the_agents(self, fault: Fault, checking_since: float | None) -> bool:
        """Look for evidence of that."""
        if self._closed or not agent_has_acted(self.used) or self.session.sandbox.has_ended:
            return True
        with suppress(Fault):  # A desktop that does not answer is no evidence.
            ended = self.session.ended()
            watched = ended.keys() & {DISPLAY, MANAGER, BUS, BROWSER, *self._servers()}
            if not all(self._agent_ended_it(ended[name]) for name in watched):
                return not self.session.passed_limit()
        return checking_since is not None and self._fails_untouched(checking_since)

    def _fails_untouched(self, checking_since: float) -> bool:
        """Whether the check breaks in the same way on a fresh desktop that no agent has touched."""
        seconds = time.monotonic() - checking_since
        # The time limit may pass during this very search, after the check has raised.
        raised = self._raised_by_check
        task = type(self.task)(self.task.seed)
        self._untouched = TaskEnv(task, self._apps, self._options, self._source)
        self._untouched.has_screen = self.has_screen
        with suppress(Fault), self._untouched as untouched:
            if not raised:
                return outlasts(untouched.evaluate, seconds)
            try:
                untouched.evaluate()
            except Fault as again:
                return are_alike(raised, again)
        return False
