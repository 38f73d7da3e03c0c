"""The desks of a sandbox with compartments: for laying out work, for a check, and for a trial."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Protocol

from deskwork.core.actions import Done, Fail
from deskwork.core.desk import Ran
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.guest import Guest, RefusedError, processes
from deskwork.envs.desktop.desk import SandboxDesk, as_argv, full_path
from deskwork.envs.desktop.session import START_SECONDS, Session
from deskwork.sandbox.channel import Channel
from deskwork.sandbox.compartments import Compartment, Compartments, below_home
from deskwork.sandbox.layout import HOME

COPY_SECONDS = 60
WATCH_SECONDS = 20
# A check writes new data into the copies, even if the agent has made its own files read-only.
_COPY = 'set -o pipefail; tar -cS --mode=u+w "$@" | tar -xp -C /tmp'


class News(Protocol):
    def has_happened(self, name: str) -> bool: ...

    def settle(self) -> None: ...


class TaskDesk(SandboxDesk):
    """It may change anything, the applications' own files included."""

    def __init__(
        self,
        session: Session,
        conclusion: Callable[[], Done | Fail | None],
        has_screen: bool,
        compartments: Compartments,
        desktop_servers: Collection[str],
    ) -> None:
        super().__init__(session, conclusion, has_screen)
        self._compartments = compartments
        self.desktop_servers = desktop_servers
        # The task's events, once it is prepared.
        self.news: News | None = None

    def happened(self, name: str) -> bool:
        return bool(self.news and self.news.has_happened(name))

    def settle(self) -> None:
        if self.news:
            self.news.settle()

    @contextmanager
    def trial(
        self, *paths: str, without: Sequence[str] = (), network: bool = False
    ) -> Iterator["TrialDesk"]:
        names = [posixpath.relpath(below_home(path), HOME) for path in paths]
        with self._compartments.scratch() as home:
            if names:
                self._copy(names, without, home)
            tops = [name.partition("/")[0] for name in names]
            with closing(TrialDesk(self, home, tops, network)) as trial:
                yield trial

    @property
    def _place(self) -> Channel:
        return self._compartments.for_task

    def _server_place(self, name: str) -> Channel:
        if name in self.desktop_servers:
            return self._compartments.desktop
        return self._compartments.for_server(name)

    def _copy(self, names: list[str], without: Sequence[str], target: str) -> None:
        """In a compartment of its own, so that a link can lead to nothing of the check's."""
        excluded = [f"--exclude={pattern}" for pattern in without]
        with closing(self._compartments.for_copy(target)) as place:
            command = ["bash", "-c", _COPY, "copy", *excluded, "--", *names]
            ran = place.run(command, seconds=COPY_SECONDS, limit=300)
        if ran.status not in (0, 1):  # With 1, a file changed while it was read.
            raise UnreadableError(f"{', '.join(names)} cannot be copied: {ran.stderr.strip()}")


class EventDesk(TaskDesk):
    """A task's desk once the agent has been at work. Its programs get clean settings."""

    def __init__(self, desk: TaskDesk) -> None:
        vars(self).update(vars(desk))
        self._running: Channel | None = None

    def run(self, command: str | Sequence[str], **options: Any) -> Ran:
        with self._compartments.for_event() as self._running:
            try:
                return super().run(command, **options)
            finally:
                self._running = None

    @property
    def _place(self) -> Channel:
        return self._running or super()._place


class _PassingDesk(TaskDesk, ABC):
    """A desk whose compartment opens when it is first needed, and ends with all its programs."""

    def __init__(self, desk: TaskDesk) -> None:
        super().__init__(
            desk._session, desk._conclusion, False, desk._compartments, desk.desktop_servers
        )
        self.servers, self.news, self.asked = dict(desk.servers), desk.news, desk.asked
        self._own_servers: dict[int | None, str] = {}
        self._opened: Compartment | None = None

    def serve(
        self,
        name: str,
        command: str | Sequence[str],
        *,
        port: int | None = None,
        cwd: str = "",
        lazy: bool = False,
        with_server: str | None = None,
    ) -> None:
        """Its own servers start at once, since they are about to be used."""
        self._own_servers[port] = name
        self._place.guest.call(processes.start, name, as_argv(command), full_path(cwd))

    def await_port(self, port: int) -> str:
        if not (name := self._own_servers.get(port)):
            return super().await_port(port)
        try:
            guest = self._place.guest.within(START_SECONDS + 30)
            guest.call(processes.await_listener, name, port, START_SECONDS)
        except RefusedError as error:
            raise Fault("application", str(error)) from None
        return name

    def settle(self) -> None:
        """A check changes nothing."""

    def close(self) -> None:
        self._own_servers.clear()
        opened, self._opened = self._opened, None
        if opened:
            opened.close()

    @property
    def _place(self) -> Channel:
        self._opened = self._opened or self._open()
        return self._opened

    @abstractmethod
    def _open(self) -> Compartment: ...


class CheckDesk(_PassingDesk):
    """Its programs and its /tmp are out of the agent's sight, and its settings are clean."""

    def __init__(self, desk: TaskDesk) -> None:
        super().__init__(desk)
        self._has_screen = desk._has_screen
        self._scratch = ExitStack()
        # Whether it did anything that a `TaskDesk` would have done in another way.
        self.differed = False

    def close(self) -> None:
        with self._scratch:
            super().close()

    def _open(self) -> Compartment:
        self.differed = True
        home = self._scratch.enter_context(self._compartments.scratch())
        temporary = self._scratch.enter_context(self._compartments.scratch())
        return self._compartments.for_check(home, temporary)

    def _reader(self, path: str) -> Guest:
        # As the agent sees them, so that its links lead to nothing of the check's.
        in_home = f"{full_path(path)}/".startswith(f"{HOME}/")
        return self._session.guest if in_home else self._place.guest


class WatchDesk(CheckDesk):
    """For asking whether an event is due. A lock that the agent holds must not stall its turn."""

    def run(self, command: str | Sequence[str], **options: Any) -> Ran:
        options["timeout"] = min(options.get("timeout", WATCH_SECONDS), WATCH_SECONDS)
        return super().run(command, **options)


class TrialDesk(_PassingDesk):
    """A home folder of copies. Nothing else outlasts a `run`: no process, setting or /tmp."""

    def __init__(self, desk: TaskDesk, home: str, copied: list[str], network: bool) -> None:
        super().__init__(desk)
        self._home, self._copied, self._network = home, copied, network

    def run(self, command: str | Sequence[str], **options: Any) -> Ran:
        try:
            return super().run(command, **options)
        finally:
            self.close()

    @property
    def _caller(self) -> Guest:
        return self._place.guest

    def _open(self) -> Compartment:
        return self._compartments.for_trial(self._home, self._copied, self._network)

    def _reader(self, path: str) -> Guest:
        return self._place.guest

    def _overrun(self, message: str, log: str) -> Exception:
        return UnreadableError(message)
