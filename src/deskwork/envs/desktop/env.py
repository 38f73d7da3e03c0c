"""The environment in which an agent works one task."""

import logging
from pathlib import Path
from typing import cast

from deskwork.core.actions import Action, Fail
from deskwork.core.desk import Desk
from deskwork.core.errors import ActionError, as_fault
from deskwork.core.events import Event
from deskwork.core.guest import end_state
from deskwork.core.observation import Observation
from deskwork.core.options import EnvOptions
from deskwork.core.outcome import Check, Verdict
from deskwork.core.task import Task, limits_of
from deskwork.envs.desktop.base import SIZE as SIZE
from deskwork.envs.desktop.base import damaged
from deskwork.envs.desktop.base import owned_by as owned_by
from deskwork.envs.desktop.blame import agent_has_acted
from deskwork.envs.desktop.blaming import BlamingEnv
from deskwork.envs.desktop.checking import run_check
from deskwork.envs.desktop.end_state import EndState, NoEndStateError
from deskwork.envs.desktop.events import Events, with_notices
from deskwork.envs.desktop.giving_up import with_last_word
from deskwork.envs.desktop.isolation import TaskDesk
from deskwork.envs.desktop.network.access import Wants, access_for
from deskwork.envs.desktop.network.teardown import Watchdog
from deskwork.envs.desktop.preparation import Preparation, RecordingDesk, digest
from deskwork.envs.desktop.session import BUS, DISPLAY, MANAGER, Session
from deskwork.provision.browser_cache import BrowserCache
from deskwork.provision.catalog import BUILT_IN, App
from deskwork.sandbox.compartments import Compartments
from deskwork.sandbox.layout import Layout


class TaskEnv(BlamingEnv):
    """One task at one seed, on a desktop of its own."""

    desk: TaskDesk

    def __init__(
        self, task: Task, apps: list[App], options: EnvOptions, source: Path | None = None
    ) -> None:
        super().__init__(apps, options, source)
        self.task = task
        self.access = access_for(task.id, Wants.of(task.needs_hosts, task.needs_secrets), options)
        self._owes_teardown = False
        self._watchdog: Watchdog | None = None
        self._teardown_logs: dict[str, str] = {}
        self.max_steps, self.max_seconds = limits_of(type(task))
        self.events: Events | None = None
        # How many events had happened before this step.
        self._known = 0
        # What the task's own `check` last returned, and whether it would for one who gave up.
        self.own_checks: list[Check] = []
        self._is_reusable = False

    @property
    def instruction(self) -> str:
        self.start()  # A task may choose its names while it prepares.
        with owned_by("task"):
            told = self.task.instruction(self._options.instruction)
        return f"{told}\n\n{self.access.hint}" if self.access and self.access.secrets else told

    @property
    def happened(self) -> list[Event]:
        return self.events.happened if self.events else []

    def observe(self) -> Observation:
        return with_notices(super().observe(), self.happened[self._known :])

    def after_unseen_input(self) -> Observation:
        self._begin_step()
        self.settle()
        return self.observe()

    def settle(self) -> None:
        """Let the events happen that are due. One that breaks may be the agent's doing."""
        if self.events and not self._wrecked:
            self.events.settle()
            if self.events.broken and not agent_has_acted(self.used):
                raise next(iter(self.events.broken.values()))

    def evaluate(self) -> Verdict:
        if self.events and self.events.broken:
            self.damage = self.damage or next(iter(self.events.broken.values())).message
        return super().evaluate()

    def last_verdict_after(self, giving_up: Fail) -> Verdict | None:
        """Whether giving up would have passed at the last check. None if that takes a new check."""
        if not self._is_reusable:
            return None
        obstacle = self.task.obstacle()
        return Verdict(with_last_word(self.own_checks, obstacle, True, giving_up.reason))

    def logs(self) -> dict[str, str]:
        log = self.events and self.events.log()
        return super().logs() | ({"events": log} if log else {}) | self._teardown_logs

    def tear_down(self) -> None:
        """On a new desk, since the agent may have broken its own. A failure changes no score."""
        tidying = _TeardownEnv(self.task, self._apps, self._options, self._source)
        try:
            tidying.start().close()
        except Exception as error:
            fault = as_fault(error)
            self._teardown_logs["teardown"] = f"{fault.message}\n{fault.log}"
            warning = "The teardown of %s failed, so something may be left behind. %s"
            logging.getLogger(__name__).warning(warning, self.task.id, fault.message)
        self._teardown_logs["teardown-connections"] = tidying.logs().get("connections", "")

    def keep_end_state(self, folder: Path) -> None:
        if self.task.needs_hosts:
            raise NoEndStateError("its work lies on outside hosts")
        if self.access and self.access.has_credentials:
            raise NoEndStateError("its files may hold a token that a secret or a login has earned")
        for app in self._apps:
            if app.protected and app.protected.in_memory:
                raise NoEndStateError(f"{app.title} keeps its data in memory")
        ended = self.session.ended().keys() & {DISPLAY, MANAGER, BUS, *self._servers()}
        if self._wrecked or ended or self.compartments.protected_folder_moved():
            raise NoEndStateError("the desktop or a server was broken, which files do not show")
        self._note_terminals()
        self._watching_terminals = False  # Packing stops and wakes every shell, as a key would.
        is_shipped = self._source and self._source.is_relative_to(BUILT_IN.resolve())
        EndState(
            source=None if is_shipped else self._source,
            drawn=self._drawn(),
            preparation=self.preparation,
            used=sorted(self.used),
            happened=[event.name for event in self.happened],
            woken=sorted(filter(self.session.has_started, self.session.lazy)),
        ).keep(self.session.sandbox.guest, folder)

    def _new_session(self, layout: Layout) -> Session:
        protected = [app.protected for app in self._apps if app.protected]
        cached = [app for app in self._apps if app.static and self._has_page]
        self._browser_caches = [BrowserCache(app, layout) for app in cached]
        self.compartments = Compartments(layout, protected)
        return Session(self.compartments, self._size)

    def _new_desk(self, session: Session) -> TaskDesk:
        tools = {name for app in self._apps for name in app.desktop_servers}
        return TaskDesk(session, lambda: self.conclusion, self.has_screen, self.compartments, tools)

    @property
    def _has_page(self) -> bool:
        is_shown = self.has_screen and self.task.interface != "cli"
        return is_shown and any(app.browser for app in self._apps)

    def _close(self) -> None:
        try:
            super()._close()
            if self._owes_teardown:
                self.tear_down()
            if self._watchdog:
                self._watchdog.dismiss()
        finally:
            if self._watchdog:  # If that was interrupted, it has another try.
                self._watchdog.set_off()

    def _prepare(self) -> None:
        if self.access and type(self.task).teardown is not Task.teardown:
            self._owes_teardown = True
            if self._source:
                self._watchdog = Watchdog(self.task, self._source, self._options)
        if self._has_page:
            self.session.start_browser_early()
        self.session.sandbox.guest.call(end_state.note_layout)
        self.preparation = self._run_prepare(RecordingDesk(self.desk))
        if self._watchdog:
            self._watchdog.update()
        self.compartments.keep_profile()
        self.session.await_early_browser()
        for cache in self._browser_caches:
            cache.keep(self.session.sandbox.guest)

    def _run_prepare(self, desk: RecordingDesk) -> Preparation:
        self.task.prepare(cast(Desk, desk))
        desk.active = False
        self._draws = self.task.random.getstate()
        self.desk.news = self.events = Events(self.task, self.desk)
        return desk.preparation

    def _drawn(self) -> str:
        return digest(self.task.goal(), self._draws)

    def _begin_step(self) -> None:
        super()._begin_step()
        self._known = len(self.happened)

    def _act(self, action: Action) -> str:
        try:
            effect = super()._act(action)
        except ActionError:  # Code that fails may have changed the state all the same.
            self.settle()
            raise
        self.settle()
        return effect

    def _check(self) -> Verdict:
        self.desk.asked.clear()
        self.own_checks, self._is_reusable = [], False
        verdict = run_check(self.task, self.desk)
        self.own_checks = verdict.checks
        if damage := self._tampering(verdict.has_kinds):
            self.damage = damage
            return damaged(damage)
        if not verdict.has_kinds:  # Such a task judges giving up for itself.
            return verdict
        self._is_reusable = "gave_up" not in self.desk.asked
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

    def _afresh(self) -> "TaskEnv":
        return TaskEnv(type(self.task)(self.task.seed), self._apps, self._options, self._source)


class _TeardownEnv(TaskEnv):
    def _start(self) -> None:
        self.has_screen = False
        super()._start()

    def _prepare(self) -> None:
        self.task.teardown(self.desk)
