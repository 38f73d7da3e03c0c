"""Desktop tasks: those in applications' folders, and those in a user's own file."""

import importlib
import inspect
import sys
import traceback
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType

from deskwork.core.errors import Fault, UsageError, unknown_name
from deskwork.core.options import EnvOptions
from deskwork.core.task import INTERFACES, STAGES, Task, length_of
from deskwork.envs.desktop.env import SIZE, TaskEnv
from deskwork.host.chromium import chromium_version
from deskwork.host.loading import import_file
from deskwork.provision.apt import require_packages
from deskwork.provision.catalog import MANIFEST, App, all_apps, apps_named
from deskwork.provision.layout import layout_for
from deskwork.sandbox.machine import check_machine
from deskwork.suites.entry import Entry

_PACKAGE_ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class SandboxEntry(Entry):
    """A task that is worked on a desktop in a sandbox."""

    @abstractmethod
    def applications(self) -> list[App]: ...

    def install(self) -> None:
        self.check_machine()
        layout_for(self.applications())

    def versions(self) -> dict[str, str]:
        pinned = {app.package: app.version for app in self.applications() if app.package}
        return {name: found for name, found in pinned.items() if found} | chromium_version()

    def abilities(self, options: EnvOptions) -> frozenset[str]:
        return options.abilities

    def screen_size(self, options: EnvOptions) -> tuple[int, int]:
        return options.size or SIZE

    def check_machine(self) -> None:
        if sys.platform == "linux":
            require_packages(self.applications())
        check_machine()


@dataclass(frozen=True)
class DesktopEntry(SandboxEntry):
    # A file that is named twice is loaded twice, and its classes are then not the same objects.
    task: type[Task] = field(compare=False)
    source: Path

    @cached_property
    def facets(self) -> dict[str, str]:
        kinds = {"stage": self.task.stage, "interface": self.interface}
        with suppress(Exception):  # Some tasks know their steps only once a desktop is prepared.
            kinds["length"] = length_of(len(self.task(0).steps()))
        return kinds

    def applications(self) -> list[App]:
        return apps_named(self.apps, near=self.source)

    def open(self, seed: int, options: EnvOptions) -> TaskEnv:
        try:
            task = self.task(seed)
        except Exception as error:
            message = f"{type(error).__name__}: {error}"
            raise Fault("task", message, traceback.format_exc()) from error
        return TaskEnv(task, self.applications(), options, self.source)


def known_tasks() -> list[DesktopEntry]:
    return [entry for app in all_apps().values() for entry in tasks_of(app)]


def tasks_of(app: App) -> list[DesktopEntry]:
    return [entry for file in sorted(app.folder.glob("tasks/[!_]*.py")) for entry in tasks_in(file)]


def tasks_in(file: Path) -> list[DesktopEntry]:
    file = file.resolve()
    module = _import(file)
    classes = [
        found
        for found in vars(module).values()
        if inspect.isclass(found)
        and issubclass(found, Task)
        and found.__module__ == module.__name__
    ]
    # A class that others in the file extend is their shared base, unless it is complete itself.
    bases = {base for found in classes for base in found.__mro__[1:] if inspect.isabstract(base)}
    if not classes:
        raise UsageError(f"{file} defines no subclass of deskwork.Task.")
    return [_entry(found, file) for found in classes if found not in bases]


def _import(file: Path) -> ModuleType:
    if file.is_relative_to(_PACKAGE_ROOT / "deskwork"):
        return importlib.import_module(
            ".".join(file.relative_to(_PACKAGE_ROOT).with_suffix("").parts)
        )
    app_folder = file.parent.parent
    if (app_folder / MANIFEST).exists() and str(app_folder.parent) not in sys.path:
        sys.path.append(str(app_folder.parent))  # Its tasks may import the application's own code.
    return import_file(file)


def _entry(task: type[Task], file: Path) -> DesktopEntry:
    where = f"{file}: {task.__name__}"
    lacking = [name for name in ("stage", "interface", "apps") if not hasattr(task, name)]
    if lacking := lacking + sorted(task.__abstractmethods__):
        raise UsageError(f"{where} must define {', '.join(lacking)}.")
    for kind, known in (("stage", STAGES), ("interface", INTERFACES)):
        if getattr(task, kind) not in known:
            raise UsageError(f"{where}: {unknown_name(kind, str(getattr(task, kind)), known)}")
    if isinstance(task.apps, str):
        raise UsageError(f'{where}: apps must be a tuple, as in ("{task.apps}",).')
    entry = DesktopEntry(task.id, tuple(task.apps), task.stage, task.interface, task, file)
    try:
        entry.applications()
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None
    return entry
