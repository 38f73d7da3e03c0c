"""The environment in which an agent works one task."""

from pathlib import Path

from deskwork.core.actions import Fail
from deskwork.core.options import EnvOptions
from deskwork.core.outcome import Check, Verdict
from deskwork.core.task import Task
from deskwork.envs.desktop.base import SIZE as SIZE
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.envs.desktop.base import owned_by as owned_by
from deskwork.envs.desktop.giving_up import with_last_word
from deskwork.provision.catalog import App


class TaskEnv(SandboxEnv):
    """One task at one seed, on a desktop of its own."""

    def __init__(
        self, task: Task, apps: list[App], options: EnvOptions, source: Path | None = None
    ) -> None:
        super().__init__(apps, options, source)
        self.task = task

    @property
    def instruction(self) -> str:
        self.start()  # A task may choose its names while it prepares.
        with owned_by("task"):
            return self.task.instruction(self._options.instruction)

    def _prepare(self) -> None:
        has_page = self.task.interface != "cli" and any(app.browser for app in self._apps)
        if self.has_screen and has_page:
            self.session.start_browser_early()
        self.task.prepare(self.desk)
        self.session.await_early_browser()

    def _check(self) -> Verdict:
        checks = list(self.task.check(self.desk))
        if not checks or not all(isinstance(check, Check) for check in checks):
            raise TypeError("check() must return a list of one or more Check objects")
        verdict = Verdict(checks)
        if not verdict.has_kinds:  # Such a task judges giving up for itself.
            return verdict
        reason = self.conclusion.reason if isinstance(self.conclusion, Fail) else None
        return Verdict(with_last_word(checks, self.task.obstacle(), self.desk.gave_up, reason))
