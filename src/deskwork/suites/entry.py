"""A task as a run sees it, whichever suite it comes from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from deskwork.core.agent import AgentOptions
from deskwork.core.env import Env
from deskwork.core.errors import SetupError
from deskwork.core.options import EnvOptions


@dataclass(frozen=True)
class Entry(ABC):
    id: str
    apps: tuple[str, ...]
    stage: str | None
    interface: str

    @property
    def task_passages(self) -> Path | None:
        """The file or folder of any passages from manuals that come with the task."""
        return None

    @property
    def refusal(self) -> str | None:
        """Why it can run on no machine. A run leaves such a task out, and says so."""
        return None

    @property
    def facets(self) -> dict[str, str]:
        """What an outcome keeps for reports to sort by."""
        return {}

    @property
    def caveat(self) -> str | None:
        """What is known to be wrong with its checker."""
        return None

    @property
    def has_screenshots(self) -> bool:
        return True

    def fit(self, options: AgentOptions) -> AgentOptions:
        """The agent's options as they apply here, or `UsageError` if they cannot."""
        return options

    def install(self) -> None:
        """Put what it needs into the cache, or raise `SetupError`."""
        self.check_machine()

    def check_options(self, options: EnvOptions) -> None:  # noqa: B027  (optional on purpose)
        """Raise `UsageError` if it cannot be run with these options."""

    def screen_size(self, options: EnvOptions) -> tuple[int, int] | None:
        """The size of its screenshots, if they all have one."""
        return None

    def obstacle(self) -> str | None:
        """Why it cannot run on this machine, or None if it can."""
        if self.refusal:
            return self.refusal
        try:
            self.check_machine()
        except SetupError as error:
            return str(error)
        return None

    @abstractmethod
    def check_machine(self) -> None:
        """Raise `SetupError` if this machine lacks something that an install cannot bring."""

    @abstractmethod
    def versions(self) -> dict[str, str]: ...

    @abstractmethod
    def abilities(self, options: EnvOptions) -> frozenset[str]: ...

    @abstractmethod
    def open(self, seed: int, options: EnvOptions) -> Env:
        """Its environment, not yet started."""
