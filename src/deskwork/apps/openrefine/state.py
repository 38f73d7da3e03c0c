"""What OpenRefine holds, as its server tells it, and what a recipe makes of other data."""

import json
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from deskwork.apps.changes import changed_paths
from deskwork.apps.openrefine.projects import CellError, Operation, Project, Workspace
from deskwork.apps.openrefine.server import CLIENT, SERVE
from deskwork.apps.openrefine.storage import lay_out
from deskwork.core.checks import Check
from deskwork.core.desk import Desk, Ran
from deskwork.core.errors import UnreadableError

KEPT = "the rest of OpenRefine is unchanged"
# What OpenRefine notes of a project by itself.
_NOTED = ("name", "created", "modified", "rowCount", "importOptionMetadata")
_MARKS = ("starred", "flagged")
_TRY = f"""
{SERVE} ~/workspace &> /dev/null < /dev/null &
{shlex.join(CLIENT)} apply > /dev/null && {shlex.join(CLIENT)} projects <<< '{{}}'
"""


def read(desk: Desk) -> Workspace:
    return _workspace(desk.run([*CLIENT, "projects"], stdin="{}", check=False))


def unchanged(before: Workspace, now: Workspace, *, but: Sequence[str] = ()) -> Check:
    """The history and preferences do not count.

    Nor do stars, flags and the order of columns in a project of which a part is spared, since
    those are means of working on it.
    """
    layouts = [f"{path.partition('/')[0]}/layout" for path in but]
    changed = changed_paths(before.facts(), now.facts(), [*but, *layouts])
    return Check.equal(KEPT, expected=[], found=changed, kind="guard")


def applied_to(desk: Desk, project: Project, recipe: Sequence[Operation]) -> Project:
    """In a second OpenRefine, in a trial, because an expression may be any Python or Clojure."""
    with desk.trial() as trial:
        lay_out(trial, "workspace", [project])
        return served(trial, project.name, recipe)[project.name]


def served(trial: Desk, name: str, recipe: Sequence[Operation]) -> Workspace:
    """What a new server on the trial's ~/workspace holds, once it has applied the recipe."""
    asked = json.dumps({"name": name, "operations": recipe})
    return _workspace(trial.run(_TRY, stdin=asked, check=False, timeout=180))


def _workspace(ran: Ran) -> Workspace:
    if ran.status:
        raise UnreadableError(f"OpenRefine cannot be read: {ran.stderr.strip()[-300:]}")
    try:
        return Workspace([*map(_project, json.loads(ran.stdout))])
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise UnreadableError(f"OpenRefine's answer cannot be read: {error!r}") from None


def _project(found: Any) -> Project:
    places = {column["name"]: column["cellIndex"] for column in found["columns"]}
    # A row's list of cells may stop short, and may hold those of columns that are gone.
    cells = [dict(enumerate(row["cells"])) for row in found["rows"]]
    return Project(
        name=found["metadata"]["name"] or "",
        rows=[{name: _value(row.get(place)) for name, place in places.items()} for row in cells],
        recipe=[entry["operation"] for entry in found["history"] if entry.get("operation")],
        metadata={k: v for k, v in found["metadata"].items() if k not in _NOTED and _is_set(v)},
        marks=[(n, mark) for n, row in enumerate(found["rows"]) for mark in _MARKS if row[mark]],
    )


def _is_set(value: object) -> bool:
    """A project that is made with no tags is given one empty tag."""
    return any(value) if isinstance(value, list) else bool(value)


def _value(cell: Any) -> object:
    if cell is None:
        return None
    if "e" in cell:
        return CellError(cell["e"])
    if cell.get("t") == "date":
        return datetime.fromisoformat(cell["v"]).astimezone(UTC)
    return cell.get("v")
