"""The kinds that a report sorts tasks into."""

import logging
from functools import cache
from typing import TYPE_CHECKING

from deskwork.core.outcome import Outcome
from deskwork.provision.catalog import all_apps

if TYPE_CHECKING:
    from deskwork.suites.desktop import DesktopEntry

OTHER = "other"

_log = logging.getLogger(__name__)


def facets_of(outcome: Outcome) -> dict[str, str]:
    """An outcome that does not say, such as an unfinished one, is sorted by the installed task."""
    group = outcome.task.partition("/")[0]
    unknown = {"application": group, "stage": OTHER, "interface": OTHER, "length": OTHER}
    is_told = "length" in outcome.facets
    entry = None if is_told else _installed(group).get(outcome.task)
    return unknown | (entry.facets if entry else {}) | outcome.facets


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
