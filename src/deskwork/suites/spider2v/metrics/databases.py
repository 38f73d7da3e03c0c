"""The metric of a DuckDB or SQLite file."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .verdict import PASSED, Check, Verdict, differs, equal, numbered

_SCHEMA, _CONTENT = 1, 2


def check_local_database(
    gold: Path,
    db_type: str = "duckdb",
    check_type: Sequence[str] = ("table", "view"),
    table_targets: Sequence[str] = (),
    view_targets: Sequence[str] = (),
    schema_name: str | None = None,
) -> Check:
    """By default only names are compared, so, as upstream, a table of junk passes."""
    targets = {"table": table_targets, "view": view_targets}
    # `table` has depth 0, `table-schema` 1 and `table-schema-content` 2.
    depths = {level.partition("-")[0]: level.count("-") for level in sorted(check_type, key=len)}

    def connect(file: Path) -> _Database:
        return _SQLite(file) if db_type == "sqlite3" else _DuckDB(file, schema_name)

    def names(database: _Database, kind: str) -> list[str]:
        return sorted(n for n in database.names(kind) if not targets[kind] or n in targets[kind])

    golden = connect(gold)
    wanted_names = {kind: names(golden, kind) for kind in depths}
    wanted = {
        (kind, name): golden.describe(name, depth)
        for kind, depth in depths.items()
        for name in wanted_names[kind]
    }

    def check(result: Path) -> Verdict:
        database = connect(result)
        for kind, listed in wanted_names.items():
            if (got_names := names(database, kind)) != listed:
                return differs(f"the list of {kind}s", ", ".join(listed), ", ".join(got_names))
        for (kind, name), description in wanted.items():
            # One row too many is enough to tell, however many there are.
            got = database.describe(name, depths[kind], most_rows=len(description) + 1)
            if got != description:
                return equal(f"{kind} {name}", description, got)
        return PASSED

    return check


class _Database:
    connection: Any

    def names(self, kind: str) -> list[str]:
        raise NotImplementedError

    def describe(self, name: str, depth: int, most_rows: int | None = None) -> dict[str, Any]:
        """Its columns and then its rows in stored order, as far as the depth goes."""
        description: dict[str, Any] = {}
        if depth >= _SCHEMA:
            description |= numbered("column", self.columns(name))
        if depth >= _CONTENT:
            cursor = self.connection.execute(f"SELECT * FROM {_quoted(name)}")
            rows = cursor.fetchall() if most_rows is None else cursor.fetchmany(most_rows)
            description |= numbered("row", rows)
        return description

    def columns(self, name: str) -> list[Any]:
        return self.query("SELECT * FROM pragma_table_info(?)", name)

    def query(self, sql: str, *parameters: str) -> list[Any]:
        return list(self.connection.execute(sql, parameters).fetchall())


class _SQLite(_Database):
    def __init__(self, file: Path) -> None:
        # Immutable, or a file in WAL mode would need a writable folder.
        self.connection = sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)

    def names(self, kind: str) -> list[str]:
        return [n for (n,) in self.query("SELECT name FROM sqlite_master WHERE type = ?", kind)]


class _DuckDB(_Database):
    """Queries here have no parameters, since binding one makes DuckDB import pandas."""

    def __init__(self, file: Path, schema: str | None) -> None:
        import duckdb

        # Without external access, a view in the result cannot read the gold.
        config: dict[str, Any] = {"enable_external_access": False, "threads": 1}
        self.connection = duckdb.connect(file, read_only=True, config=config)
        if schema:
            # In full, because a schema may have its database's name.
            [(database,)] = self.query("SELECT current_database()")
            self.connection.execute(f"USE {_quoted(database)}.{_quoted(schema)}")

    def names(self, kind: str) -> list[str]:
        listed = self.query(
            f"SELECT {kind}_name FROM system.main.duckdb_{kind}s() WHERE NOT internal"
        )
        return [name for (name,) in listed]

    def columns(self, name: str) -> list[Any]:
        literal = _quoted(_quoted(name), mark="'")
        return self.query(f"PRAGMA table_info({literal})")


def _quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark
