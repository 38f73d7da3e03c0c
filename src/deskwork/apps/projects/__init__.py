"""Projects of code that fill a DuckDB file: laying them out, trying them, reading what they made.

This is no application. It is shared by those whose tasks are about such a project.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath
from string import Template
from typing import Any, TypeVar

from deskwork.apps.projects.contents import Contents as Contents
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.outcome import Check
from deskwork.provision.catalog import read_tree

Files = Mapping[str, str]
# The agent's code can be made to run for ever.
TRIAL_SECONDS = 150
_SCRIPT_SECONDS = 100
_TIMED_OUT = 124
UNCHANGED = "the rest of the project is unchanged"
T = TypeVar("T")

# What runs make. A trial starts without it.
_MADE = ("warehouse.duckdb*", "target", "logs", "__pycache__")
# What DuckDB, Python and editors write by themselves, and what each application does.
_LEFT = (
    "warehouse.duckdb", "warehouse.duckdb.wal", "*.tmp/duckdb_temp*", "*__pycache__/*.pyc",
    ".vscode/settings.json", ".vscode/launch.json", ".*.swp", "*/.*.swp", "*.~lock.*#",
)  # fmt: skip
_DBT_TARGET = (
    "compiled/*/from remote system*/inline_query", "compiled/*/from remote*/inline_query.sql",
    "catalog.json", "graph.gpickle", "graph_summary.json", "index.html",
    "manifest.json", "partial_parse.msgpack", "perf_info.json",
    "run_results.json", "semantic_manifest.json", "sources.json", "static_index.html",
)  # fmt: skip
_LEFT_BY = {
    "airbyte": (".cache/*.duckdb", ".cache/*.duckdb.wal", ".cache/*.jsonl.gz", ".cache/.gitignore"),
    "dbt": (
        ".user.yml", "logs/dbt.log", "logs/dbt.log.[0-9]",
        *(f"target/{name}" for name in _DBT_TARGET),
    ),
}  # fmt: skip
_BACKUP_MARK = re.compile(r"[._-](?:bak|backup|copy|old|orig|original|save)\d*\b")
_LOADED_BY_DBT = re.compile(
    r"(?:analyses|macros|models|seeds|snapshots|tests)/.+\.(?:csv|md|py|sql|ya?ml)"
)
_COMPILED = re.compile(r"target/(?:compiled|run)/\w+/(.+)")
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


def once(read: Callable[[], T]) -> Callable[[], T]:
    """Share a read between checks. Unlike `functools.cache`, it does not repeat one that failed."""

    @cache
    def outcome() -> T | UnreadableError:
        try:
            return read()
        except UnreadableError as error:
            return error

    def shared() -> T:
        if isinstance(result := outcome(), UnreadableError):
            raise result
        return result

    return shared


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

    def changes(self, desk: Desk, files: Files) -> list[str]:
        """The files that are changed, gone or new. Blank lines and by-products do not count."""
        present = set(desk.files(self.folder))

        @cache
        def text(name: str) -> str:
            found = desk.read(f"{self.folder}/{name}") if name in present else b""
            return found.decode(errors="replace")

        def is_backup(name: str) -> bool:
            if self.app == "dbt" and _LOADED_BY_DBT.fullmatch(name):
                return False
            # A mark leads only to a given file, or two new ones could excuse each other.
            originals = [
                *(source for source in sources if _extends(name, source)),
                *(source for source in files if _marks(name, source)),
            ]
            versions = (of for source in originals for of in (files.get(source, ""), text(source)))
            return any(_alike(text(name), of) for of in versions)

        def is_compiled(name: str) -> bool:
            if self.app != "dbt" or not (match := _COMPILED.fullmatch(name)):
                return False
            source = PurePosixPath(match[1])
            # The tests of a YAML file go into a folder of its name.
            declared = any(str(folder) in sources for folder in source.parents)
            if match[1] in sources or (declared and source.suffix == ".sql"):
                return True
            # Only the log knows of a model that was tried and taken away again.
            node = rf'SQL for node "\w+\.\w+\.(\w+\.)?{re.escape(source.stem)}"'
            return bool(re.search(node, text("logs/dbt.log")))

        sources, left = {*present, *files}, (*_LEFT, *_LEFT_BY.get(self.app, ()))
        changed = [n for n in files if n not in present or _lines(text(n)) != _lines(files[n])]
        new = [
            name
            for name in present - files.keys()
            if not (_matches(name, left) or is_backup(name) or is_compiled(name))
        ]
        return sorted([*changed, *new])

    def guard(
        self, desk: Desk, files: Files, but: Collection[str] = (), *, may_add: bool = False
    ) -> Check:
        """The folder holds just these files, `but` for some that may be changed, gone or new."""

        def harmed() -> list[str]:
            changes = (name for name in self.changes(desk, files) if name not in but)
            return [name for name in changes if name in files or not may_add]

        return Check.equal(UNCHANGED, expected=[], found=harmed, kind="guard")

    def require_edit(self, desk: Desk, files: Files) -> None:
        """Spare the time of a trial whose code is still the task's own."""
        if not self.changes(desk, files):
            raise UnreadableError("no file of the project has changed")

    @contextmanager
    def trial(
        self, desk: Desk, swaps: Mapping[str, str] | None = None, *, network: bool = False
    ) -> Iterator[Desk]:
        """A desk with a copy that has never been run, with some patterns in its files replaced."""
        with desk.trial(self.folder, without=_MADE, network=network) as trial:
            if swaps:
                self.swap(trial, swaps)
            yield trial

    def swap(self, trial: Desk, swaps: Mapping[str, str]) -> None:
        """Replace these patterns in the files of a trial's copy."""
        self._script(trial, "swap_patterns", json.dumps(dict(swaps)), *_MADE)

    def run(self, trial: Desk, command: Sequence[str], *, must_work: bool = True) -> None:
        """Run the agent's code in a trial. A run that fails may leave the last one's rows."""
        ran = trial.run(command, cwd=self.folder, check=False, timeout=TRIAL_SECONDS)
        if ran.status and must_work:
            said = " ".join((ran.stdout + ran.stderr).split())[-600:]
            raise UnreadableError(f"`{' '.join(command)}` failed when run again: {said}")

    def reworded(self, desk: Desk, files: Files) -> list[str]:
        """Those of these files that are gone, or differ in more than layout and quotes."""
        present = set(desk.files(self.folder))
        return [
            name
            for name, text in files.items()
            if name not in present
            or _tokens(desk.read_text(f"{self.folder}/{name}")) != _tokens(text)
        ]

    def is_unchanged(self, desk: Desk, files: Files, but: Collection[str] = ()) -> Check:
        """A loose `guard` with no kind, to which layout, quotes and new files do not count."""
        kept = {name: text for name, text in files.items() if name not in but}
        return Check.equal(UNCHANGED, expected=[], found=self.reworded(desk, kept))

    @contextmanager
    def copy(self, desk: Desk, swaps: Mapping[str, str] | None = None) -> Iterator["Project"]:
        """A passing copy that has never been run, with some patterns in its files replaced.

        It is not kept apart from the check, as a `trial` is.
        """
        folder = desk.run(["mktemp", "--directory"]).stdout.strip()
        try:
            self._script(desk, "copy_project", folder, *_MADE)
            copy = Project(self.app, folder)
            # Code that spells out the project's path must not reach the original.
            copy.swap(desk, {**(swaps or {}), rf"(/home/user|~)/{self.folder}\b": folder})
            yield copy
        finally:
            desk.run(["rm", "-rf", folder], check=False)

    def attempt(self, desk: Desk, command: Sequence[str]) -> None:
        """Run the agent's code in a `copy`. If it fails, that shows in the contents."""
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
        python = ["timeout", str(_SCRIPT_SECONDS), f"/opt/{self.app}/bin/python"]
        ran = desk.run([*python, "-I", "-c", source, self.folder, *arguments], check=False)
        # The agent's file can hold any number of slow views, or make DuckDB crash.
        if ran.status == _TIMED_OUT or not 0 <= ran.status < 128:
            raise UnreadableError(f"reading {self.folder} took too long, or crashed")
        if ran.status:
            raise Fault("application", f"{name} failed on {self.folder}", ran.stderr)
        report = json.loads(ran.stdout)
        if "unreadable" in report:
            raise UnreadableError(report["unreadable"])
        return report


def _matches(name: str, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _extends(path: str, original: str) -> bool:
    """Whether a file has the original's name and more, as load.py.1 has, in whatever folder."""
    name, start = path.rpartition("/")[2], original.rpartition("/")[2]
    return name != start and name.startswith(start)


def _marks(path: str, original: str) -> bool:
    """Whether a file has the original's name with a word for a backup: load_old.py or load.bak."""
    unmarked, marks = _BACKUP_MARK.subn("", PurePosixPath(path).name)
    return marks > 0 and unmarked in (PurePosixPath(original).name, PurePosixPath(original).stem)


def _alike(one: str, other: str) -> bool:
    """Whether two texts have enough words in common to be versions of one file."""
    return SequenceMatcher(None, _tokens(one), _tokens(other)).quick_ratio() >= 0.5


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text.replace('"', "'"))
