"""Projects of code that fill a DuckDB file: laying them out, trying them, reading what they made.

This is no application. It is shared by those whose tasks are about such a project.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from deskwork.apps.tables import Row
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.outcome import Check
from deskwork.provision.catalog import read_tree

Files = Mapping[str, str]
# The agent's code can be made to run for ever.
TRIAL_SECONDS = 150

_SCRIPTS = Path(__file__).parent / "scripts"


def filled(template: Path, values: Mapping[str, object]) -> str:
    """A file's text, with each `$key` replaced by that value."""
    return Template(template.read_text()).substitute(values)


def filled_tree(folder: Path, values: Mapping[str, object]) -> dict[str, str]:
    """The same for each file below a folder, and for its name."""
    return {
        Template(name).substitute(values): filled(folder / name, values)
        for name in read_tree(folder)
    }


@dataclass(frozen=True)
class Contents:
    """The tables and views of a database, by names such as "raw.orders"."""

    rows: dict[str, list[Row]]
    views: list[str]

    def columns(self, table: str, wanted: Collection[str]) -> list[Row] | None:
        """A table's rows without the other columns, such as those that a loader adds."""
        if table not in self.rows:
            return None
        return [{name: row.get(name) for name in wanted} for row in self.rows[table]]


@dataclass(frozen=True)
class Project:
    """A folder with a warehouse.duckdb. `app` is an application whose Python has DuckDB."""

    app: str
    folder: str

    def write(self, desk: Desk, files: Files) -> None:
        for name, text in files.items():
            desk.write(f"{self.folder}/{name}", text)

    def contents(self, desk: Desk) -> Contents:
        return Contents(**self._script(desk, "read_warehouse"))

    def is_unchanged(self, desk: Desk, files: Files, but: Collection[str] = ()) -> Check:
        """These files are as given, `but` for some. Layout, quotes and new files do not count."""
        present = set(desk.files(self.folder))
        changed = [
            name
            for name, text in files.items()
            if name not in but
            and (
                name not in present
                or _tokens(desk.read_text(f"{self.folder}/{name}")) != _tokens(text)
            )
        ]
        return Check.equal("the rest of the project is unchanged", expected=[], found=changed)

    @contextmanager
    def copy(self, desk: Desk, swaps: Mapping[str, str] | None = None) -> Iterator["Project"]:
        """A passing copy that has never been run, with some patterns in its files replaced."""
        folder = desk.run(["mktemp", "--directory"]).stdout.strip()
        try:
            self._script(desk, "copy_project", folder, json.dumps(dict(swaps or {})))
            yield Project(self.app, folder)
        finally:
            desk.run(["rm", "-rf", folder], check=False)

    def attempt(self, desk: Desk, command: Sequence[str]) -> None:
        """Run the agent's code. If it fails, that shows in the contents."""
        limited = [
            "env",
            "-u",
            "PYTHONSAFEPATH",
            "timeout",
            "--signal=KILL",
            str(TRIAL_SECONDS),
            *command,
        ]
        desk.run(limited, cwd=self.folder, check=False, timeout=TRIAL_SECONDS + 30)

    def _script(self, desk: Desk, name: str, *arguments: str) -> Any:
        source = (_SCRIPTS / f"{name}.py").read_text()
        python = f"/opt/{self.app}/bin/python"
        ran = desk.run([python, "-I", "-c", source, self.folder, *arguments], check=False)
        if ran.status:
            raise Fault("application", f"{name} failed on {self.folder}", ran.stderr)
        report = json.loads(ran.stdout)
        if "unreadable" in report:
            raise UnreadableError(report["unreadable"])
        return report


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text.replace('"', "'"))
