"""The kinds that a report sorts tasks into."""

import logging
from functools import cache
from typing import TYPE_CHECKING

from deskwork.apps.catalog import all_apps
from deskwork.core.task import length_of

if TYPE_CHECKING:
    from deskwork.suites.desktop import DesktopEntry

OTHER = "other"

_log = logging.getLogger(__name__)


@cache
def facets_of(task: str) -> dict[str, str]:
    """From the installed task, for whatever an outcome does not say of itself."""
    group = task.partition("/")[0]
    found = {"application": group, "stage": OTHER, "interface": OTHER, "length": OTHER}
    if entry := _installed(group).get(task):
        found |= {"stage": entry.stage or OTHER, "interface": entry.interface}
        found["length"] = _length(entry)
    return found


@cache
def _installed(group: str) -> "dict[str, DesktopEntry]":
    """Only this application's tasks are loaded, since each takes a moment."""
    try:
        if not (app := all_apps().get(group)):
            return {}
        from deskwork.suites.desktop import tasks_of

        return {entry.id: entry for entry in tasks_of(app)}
    except Exception as error:  # Results must still open when a plug-in is broken.
        _log.warning("The tasks of %s are reported as '%s': %s", group, OTHER, error)
        return {}


def _length(entry: "DesktopEntry") -> str:
    try:
        steps = len(entry.task(0).steps())
    except Exception:  # Some tasks know their steps only once a desktop is prepared.
        return OTHER
    return length_of(steps)
