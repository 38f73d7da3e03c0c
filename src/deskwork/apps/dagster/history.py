"""What Dagster has run and what it holds, for goals and guards."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from deskwork.apps import dagster
from deskwork.apps.tables import Row, from_csv, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

DATA = f"{dagster.PROJECT}/data"
# What a goal says, so that it states all that `History.guards` demands.
KEEP_THE_REST = "Change nothing else, edit no code, and delete no run."
NOTHING_ELSE_RAN, NOTHING_ELSE_CHANGED = "nothing else ran", "nothing else was changed"

_SCRIPT = (Path(__file__).parent / "scripts" / "history.py").read_text()


@dataclass(frozen=True)
class Run:
    id: str
    status: str
    config: Mapping[str, Any]
    tags: Mapping[str, str]
    # The id of the first run, if this one re-executes another.
    root: str | None
    partition: str
    # Steps, by the names of their ops or assets.
    started: Sequence[str]
    succeeded: Sequence[str]

    def settings(self, step: str) -> Mapping[str, Any]:
        settings: Mapping[str, Any] = self.config.get("ops", {}).get(step, {}).get("config", {})
        return settings


@dataclass(frozen=True)
class History:
    # Oldest first.
    runs: Sequence[Run]
    backfills: Sequence[str]
    # All else, by names such as "file/data/rides.csv", "partition/KEY" and "deleted run/ID".
    things: Mapping[str, object]

    def runs_of(self, step: str) -> list[Run]:
        """The runs in which this step succeeded. A reported materialization has none."""
        return [run for run in self.runs if step in run.succeeded]

    def starts(self) -> Counter[str]:
        """How often each step began, as "STEP" or "STEP/PARTITION"."""
        return Counter(
            f"{step}/{run.partition}".removesuffix("/") for run in self.runs for step in run.started
        )

    def guards(
        self, before: "History", *, may_run: Iterable[str] = (), may_change: Iterable[str] = ()
    ) -> list[Check]:
        """Both take patterns of names. A new file counts only if it is a table in data/."""
        ran = _other_than(may_run, self.starts() - before.starts())
        differing = [
            name
            for name in {*before.things, *self.things}
            if before.things.get(name) != self.things.get(name)
            and (name in before.things or not _is_scratch(name))
        ]
        changed = _other_than(may_change, differing)
        return [
            Check.equal(NOTHING_ELSE_RAN, expected=[], found=ran, kind="guard"),
            Check.equal(NOTHING_ELSE_CHANGED, expected=[], found=changed, kind="guard"),
        ]


def history(desk: Desk) -> History:
    """Runs that are under way are given time to end."""
    dagster.finished_runs(desk)
    read = json.loads(desk.run(["/opt/dagster/bin/python", "-I", "-c", _SCRIPT]).stdout)
    if "unreadable" in read:
        raise UnreadableError(read["unreadable"])
    return History([Run(**run) for run in read["runs"]], read["backfills"], read["things"])


def logged(desk: Desk, run: Run) -> list[str]:
    """The messages of a run's log, which only Dagster can write."""
    return [event.get("message") for event in dagster.call(desk, "Log", run=run.id)["events"]]


def table(desk: Desk, name: str, numbers: Sequence[str] = ()) -> list[dict[str, Any]]:
    return from_csv(desk.read_text(f"{DATA}/{name}.csv"), numbers)


def written_by(
    runs: Sequence[Run], desk: Desk, name: str, numbers: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """A table that counts only with a run behind it, since anyone can write the file."""
    if not runs:
        raise UnreadableError(f"no run that was asked for wrote {name}.csv")
    return table(desk, name, numbers)


def logged_by(
    runs: Sequence[Run],
    desk: Desk,
    name: str,
    numbers: Sequence[str] = (),
    appended_to: Sequence[Row] | None = None,
) -> list[dict[str, Any]]:
    """As `written_by`, for code that logs "Wrote to NAME.csv:" and, below that, the table.

    A run can be given false input and its file corrected afterwards, but its log stays.
    If the runs add rows and do not replace them, `appended_to` has those that were there.
    """
    rows, heading = written_by(runs, desk, name, numbers), f"Wrote to {name}.csv:\n"
    tables: list[Sequence[Row]] = [
        from_csv(message.removeprefix(heading), numbers)
        for run in runs
        for message in logged(desk, run)
        if message and message.startswith(heading)
    ]
    if appended_to is not None:
        tables = [[row for each in (appended_to, *tables) for row in each]]
    if not any(same_rows(name, expected=each, found=rows, strict=True).passed for each in tables):
        raise UnreadableError(f"{name}.csv is not what the runs wrote")
    return rows


def _other_than(patterns: Iterable[str], names: Iterable[str]) -> list[str]:
    allowed = [*patterns]
    return sorted(name for name in names if not any(fnmatchcase(name, p) for p in allowed))


def _is_scratch(name: str) -> bool:
    return name.startswith("file/") and not fnmatchcase(name, "file/data/*.csv")
