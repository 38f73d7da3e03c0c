"""From what a user writes for TASKS to the tasks that it means."""

import importlib
import logging
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import cast

from deskwork.core.errors import UsageError, unknown_name
from deskwork.core.task import STAGES
from deskwork.provision.catalog import MANIFEST, App, all_apps
from deskwork.suites.desktop import CORE, known_tasks, tasks_in, tasks_of
from deskwork.suites.entry import Entry
from deskwork.suites.spider2v import PREFIX as SPIDER2V

_log = logging.getLogger(__name__)


def select(names: Sequence[str]) -> list[Entry]:
    """The tasks that any of the names means, each once."""
    chosen: dict[str, Entry] = {}
    for entry in (entry for name in names for entry in _named(name)):
        if chosen.setdefault(entry.id, entry) != entry:
            raise UsageError(f"Two different tasks have the id {entry.id!r}. Give one another id.")
    return [*chosen.values()]


def narrowed(entries: Sequence[Entry], domains: Sequence[str], tags: Sequence[str]) -> list[Entry]:
    """Of Spider2-V's tasks, those in any of the domains that have all of the tags."""
    if not domains and not tags:
        return [*entries]
    from deskwork.suites.spider2v.entry import matching

    return [*matching(entries, domains, tags)]


def runnable(entries: Sequence[Entry]) -> list[Entry]:
    """Leave out the tasks that can run nowhere, and say which they are."""
    refused: dict[str, list[str]] = {}
    for entry in entries:
        if why := entry.refusal:
            refused.setdefault(why, []).append(entry.id)
    lines = [
        f"{ids[0]}{f' and {len(ids) - 1} more' * (len(ids) > 1)}: {why}"
        for why, ids in refused.items()
    ]
    if not (kept := [entry for entry in entries if not entry.refusal]):
        raise UsageError("\n".join(f"Cannot run {line}" for line in lines))
    for line in lines:
        _log.warning("Left out %s", line)
    return kept


def select_one(name: str) -> Entry:
    entries = select([name])
    if len(entries) > 1:
        ids = ", ".join(entry.id for entry in entries[:10])
        raise UsageError(f"{name!r} names {len(entries)} tasks. Choose one: {ids}.")
    return runnable(entries)[0]


def _suites() -> list[ModuleType]:
    """Each package here that has `find(name)`, which gives None for a name that is not its own."""
    listed = pkgutil.iter_modules([str(Path(__file__).parent)])
    packages = [importlib.import_module(f"{__package__}.{p.name}") for p in listed if p.ispkg]
    return [package for package in packages if hasattr(package, "find")]


def _named(name: str) -> Sequence[Entry]:
    for suite in _suites():
        if (claimed := suite.find(name)) is not None:
            return cast(Sequence[Entry], claimed)
    if name.endswith(".py"):
        return tasks_in(Path(name).expanduser())
    apps = all_apps()
    # Loading every application's tasks takes seconds, so an id is first sought in its own.
    app = apps.get(name.partition("/")[0])
    if found := [task for task in (tasks_of(app) if app else ()) if task.id == name]:
        return found
    tasks = known_tasks()
    demo = {f"{app.name}/{app.demo}" for app in apps.values()}
    groups = {
        "all": tasks,
        CORE: [task for task in tasks if task.tier == CORE],
        "demo": [task for task in tasks if task.id in demo],
        **{app: [task for task in tasks if app in task.apps] for app in apps},
        **{stage: [task for task in tasks if task.stage == stage] for stage in STAGES},
        **{task.id: [task] for task in tasks},
    }
    if name in groups:
        found = groups[name]
    elif name.startswith("spider2v/"):
        raise UsageError(f"Name {name} by its file, as in {SPIDER2V}CHECKOUT/…/ID/ID.json.")
    elif (folder := Path(name).expanduser()).joinpath(MANIFEST).is_file():
        found = tasks_of(App.load(folder))
    else:
        known = [suite.NAME for suite in _suites() if hasattr(suite, "NAME")]
        known += [group for group, members in groups.items() if members]
        raise UsageError(f"{unknown_name('task', name, known)} `deskwork tasks` lists them all.")
    if not found:
        raise UsageError(f"{name!r} has no tasks. `deskwork tasks` lists those there are.")
    return found
