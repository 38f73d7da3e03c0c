"""Snowflake SQL from Snowflake's own command line, against the emulator fakesnow."""

import json
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from deskwork.apps.changes import changed_paths
from deskwork.apps.tables import Row, with_types
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for

PORT = 8085
_FOLDER = ".local/share/fakesnow"
_STAGES = f"{_FOLDER}/stages"
_COPIES = "retail._fs_information_schema._fs_load_history_rows"
_MAX_STAGED_BYTES = 1 << 20
# How each goal begins.
SETTING = "`snow sql` in the terminal connects to a Snowflake emulator, at RETAIL.PUBLIC."
# The name of the check that `Snapshot.unchanged` makes.
UNCHANGED = "the other tables and views are unchanged"
# The name of the one that `Account.guard` makes.
NOTHING_ELSE = "nothing else is changed or added"

_SCRIPTS = [Path(__file__).parent / "scripts" / name for name in ("dialect.py", "emulator.py")]
_TABLES = "select table_name from information_schema.tables where table_schema = 'PUBLIC'"


def start(desk: Desk) -> None:
    code = "\n".join(script.read_text() for script in _SCRIPTS)
    command = ["/opt/snowflake/bin/python", "-I", "-c", code, str(PORT)]
    desk.serve("the Snowflake emulator", command, port=PORT)
    desk.run("chmod 600 .snowflake/config.toml")  # The client refuses one that others can read.


def sql(desk: Desk, *statements: str) -> None:
    """Run statements that must work, for laying out a task or making a mistake."""
    if error := desk.http(PORT, "/batch", statements)["error"]:
        raise Fault("task", f"the Snowflake emulator refused a statement: {error}")


def insert(table: str, new: Sequence[Row]) -> str:
    """The statement that adds these rows. A dict or a list becomes a VARIANT."""
    selects = (f"select {', '.join(map(_literal, row.values()))}" for row in new)
    return f"insert into {table} ({', '.join(new[0])}) {' union all '.join(selects)}"


def rows(desk: Desk, query: str, *, after: Sequence[str] = ()) -> list[dict[str, Any]] | None:
    """A query's rows, or None if it fails. What the statements in `after` did is rolled back."""
    reply = desk.http(PORT, "/batch", ["begin", *after, query, "rollback"])
    return None if reply["error"] else list(reply["results"][-2])


def typed_rows(desk: Desk, query: str, *, after: Sequence[str] = ()) -> list[dict[str, Any]]:
    """The same with their types, for a strict comparison, and with columns in lower case."""
    reply = desk.http(PORT, "/batch", ["begin", *after, query, "rollback"])
    if reply["error"]:
        raise UnreadableError(f"`{query}` failed: {reply['error'][:300]}")
    typed = with_types(reply["results"][-2], reply["types"][-2])
    return [{column.lower(): value for column, value in row.items()} for row in typed]


def staged_files(desk: Desk, stage: str) -> dict[str, str]:
    """The text of each file in an internal stage, by its path there. PUT's gzip is undone."""
    texts = {}
    for path in desk.files(_STAGES):
        if f"/{stage.lower()}/" in f"/{path.lower()}":
            content = desk.read(f"{_STAGES}/{path}")
            with suppress(zlib.error):
                content = zlib.decompressobj(wbits=31).decompress(content, _MAX_STAGED_BYTES)
            texts[path.removesuffix(".gz")] = content.decode("utf-8-sig", "replace")
    return texts


def copied_rows(
    desk: Desk, stage: str, table: str, key: Callable[[list[str | None]], object] = tuple
) -> list[list[str | None]]:
    """The rows, as texts, that COPY INTO has added from a stage to a table in RETAIL.PUBLIC.

    A row is left out if one with the same `key` was typed in afterwards.
    """
    records = rows(desk, f"select entry from {_COPIES}") or []  # The first copy makes the table.
    copied: list[list[str | None]] = []
    for added in (json.loads(entry) for record in records for entry in record.values()):
        if added["table"].lower() != f"retail.public.{table}":
            continue
        if added.get("typed"):
            copied = [row for row in copied if key(row) != key(added["row"])]
        elif _is_from(added, stage):
            copied.append(added["row"])
    return copied


def _is_from(copy: Mapping[str, str], stage: str) -> bool:
    if "stage" in copy:
        return copy["stage"].lower() == f"retail.public.{stage}".lower()
    # An end state from an earlier release has only the statement's words.
    return bool(re.search(rf'@[\w."]*\b{re.escape(stage)}\b', copy["source"], re.IGNORECASE))


class Account:
    """Every object of the account as it is now, to tell later what has changed."""

    def __init__(self, desk: Desk) -> None:
        self._objects: dict[str, str] = desk.http(PORT, "/objects")

    def guard(self, desk: Desk, *but: str) -> Check:
        """All is as it was, `but` for such as "rows members" or "format *" in RETAIL.PUBLIC."""
        exempt = [name.replace(" ", " retail.public.") for name in but]
        changed = changed_paths(self._objects, Account(desk)._objects, exempt)
        return Check.equal(NOTHING_ELSE, expected=[], found=changed, kind="guard")


class Snapshot:
    """The rows of the schema's tables and views. It makes a loose check, with no kind."""

    def __init__(self, desk: Desk) -> None:
        self.tables: dict[str, list[str]] = {}
        for listed in rows(desk, _TABLES) or []:
            [name] = listed.values()
            quoted = name.replace('"', '""')
            found = rows(desk, f'select * from "{quoted}"') or []
            self.tables[name.lower()] = sorted(map(json.dumps, found))

    def unchanged(self, desk: Desk, *, but: str = "") -> Check:
        """Those that were there are as they were, `but` for one. New ones do not count."""
        now = Snapshot(desk).tables
        changed = [
            name for name, old in self.tables.items() if name != but and now.get(name) != old
        ]
        return Check.equal(UNCHANGED, expected=[], found=changed)


def open_shell() -> list[Step]:
    return [
        shell("In the terminal, run {} to start the SQL shell.", "snow sql"),
        wait_for("Wait for its prompt, {}.", "RETAIL.PUBLIC>"),
    ]


def _literal(value: object) -> str:
    if isinstance(value, dict | list):
        return f"parse_json({_literal(json.dumps(value))})"
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "''") + "'"
    return "null" if value is None else str(value)
