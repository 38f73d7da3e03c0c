"""DuckDB's shell in the terminal, on a folder of files from a network of car chargers."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

from deskwork.apps.tables import Row, with_types
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk, Ran
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Step, shell, wait_for

FOLDER = "lake"
MAX_ROWS = 10_000
# A view can be made to run for ever.
QUERY_SECONDS = 20
# An agent's ~/.duckdbrc must not change what is read.
_SHELL = ("duckdb", "-init", "/dev/null", "-bail")


def sql(desk: Desk, statements: str, database: str = ":memory:") -> None:
    """Run statements that must work, in the folder."""
    desk.run([*_SHELL, database], stdin=statements, cwd=FOLDER)


def write_parquet(desk: Desk, path: str, new: Sequence[Row]) -> None:
    copy = f"copy (from read_json('/dev/stdin')) to '{path}'"
    desk.write(f"{FOLDER}/{path}", "")  # For the folders above it.
    desk.run([*_SHELL, "-c", copy], stdin=json.dumps(new), cwd=FOLDER)


def rows(desk: Desk, query: str, database: str = "") -> list[dict[str, Any]] | None:
    """A query's rows as JSON values, or None if it fails."""
    try:
        return _read(desk, query, database)
    except UnreadableError:
        return None


def column_types(desk: Desk, query: str, database: str = "") -> dict[str, str]:
    described = _read(desk, f"describe {query}", database)
    return {column["column_name"].lower(): column["column_type"] for column in described}


def typed_rows(desk: Desk, query: str, database: str = "") -> list[dict[str, Any]]:
    """A query's rows with their types, for a strict comparison."""
    return with_types(_read(desk, query, database), column_types(desk, query, database))


def _read(desk: Desk, query: str, database: str) -> list[dict[str, Any]]:
    ran = _query(desk, query, database)
    if ran.status:
        raise UnreadableError(f"`{query}` failed: {ran.stderr.strip()[:300] or 'it took too long'}")
    try:
        return list(json.loads(ran.stdout.strip() or "[]"))
    except (ValueError, RecursionError):
        raise UnreadableError(f"`{query}` gave values that JSON does not have") from None


def _query(desk: Desk, query: str, database: str) -> Ran:
    limited = f"from ({query}) limit {MAX_ROWS}"
    run = shlex.join(["timeout", str(QUERY_SECONDS), *_SHELL, "-json", "-c", limited])
    if database:
        # From a copy, because a shell that is left open on the database holds its lock.
        # With -r, neither the folder that it spills to nor a named pipe stops the copying.
        name = shlex.quote(database)
        run = (
            "copy=$(mktemp -d); trap 'rm -r $copy' EXIT; "
            f"timeout {QUERY_SECONDS} cp -rL {name}* $copy && {run} -readonly $copy/{name}"
        )
    return desk.run(f"cd {FOLDER} || exit; {run}", check=False)


class Sources:
    """The files below a subfolder as they are now, to tell later that they are the same."""

    def __init__(self, desk: Desk, folder: str) -> None:
        self._folder = f"{FOLDER}/{folder}"
        self._files = self._read(desk)

    def _read(self, desk: Desk) -> dict[str, bytes]:
        return {name: desk.read(f"{self._folder}/{name}") for name in desk.files(self._folder)}

    def unchanged(self, desk: Desk, *, kind: Kind | None = None) -> Check:
        def changed() -> list[str]:
            return sorted({name for name, _ in self._files.items() ^ self._read(desk).items()})

        return Check.equal("the source files are unchanged", expected=[], found=changed, kind=kind)


def open_shell(database: str = "") -> list[Step]:
    return [
        shell("In the terminal, run {} to start the shell.", f"duckdb {database}".strip()),
        wait_for("Wait until it greets you with {}.", "for usage hints"),
    ]
