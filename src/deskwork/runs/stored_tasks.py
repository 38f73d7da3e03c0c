"""Finding today's tasks for the episodes of a run that is stored."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from deskwork.core.errors import UsageError
from deskwork.envs.desktop.end_state import EndState, NoEndStateError
from deskwork.store.run_folder import Planned, RunFolder
from deskwork.suites.entry import Entry
from deskwork.suites.selection import select


def find_tasks(
    run: RunFolder, episodes: Sequence[Planned], named: Sequence[str]
) -> tuple[dict[str, Entry], dict[str, str]]:
    """The tasks by id, and why each of the rest is not found. Those that are `named` come first."""
    given, missing = {entry.id: entry for entry in select(named)}, {}
    sources: dict[str, Path | None] = {}
    for planned in episodes:
        if not sources.setdefault(planned.task, None):
            with suppress(NoEndStateError):
                sources[planned.task] = EndState.read(run.folder(planned).path).source
    for task in sources.keys() - given.keys():
        try:
            given[task] = _task(run, task, sources[task])
        except UsageError as error:
            missing[task] = f"{error} Say where {task} is with --task."
    return {task: given[task] for task in sources if task in given}, missing


def _task(run: RunFolder, task: str, source: Path | None) -> Entry:
    # The run may be somebody else's, so it cannot bring code of its own to be run here.
    is_brought = source and source.resolve().is_relative_to(run.path)
    if source and (is_brought or source.suffix != ".py" or not source.is_absolute()):
        raise UsageError(f"{source} is not read as a task.")
    if not source and not re.fullmatch(r"[\w-]+/[\w@-]+", task):
        raise UsageError("Deskwork ships no such task.")
    for entry in select([str(source or task)]):
        if entry.id == task:
            return entry
    raise UsageError(f"{source} no longer defines it.")
