"""dbt with DuckDB, in the terminal, on a small web shop's project."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from deskwork.apps.catalog import read_tree
from deskwork.apps.tables import Row, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.outcome import Check

PROJECT = "shop"
Tables = Mapping[str, Sequence[Row]]

_FILES = read_tree(Path(__file__).parent / "project")
_WAREHOUSE = Path(__file__).parent / "scripts" / "warehouse.py"


def open_project(desk: Desk, raw: Tables) -> None:
    """Write the project, load its raw tables and open a terminal in it."""
    for name, content in _FILES.items():
        desk.write(f"{PROJECT}/{name}", content)
    _warehouse(desk, "load", raw)
    desk.open_terminal(PROJECT)


def dbt(desk: Desk, *arguments: str) -> None:
    desk.run(["dbt", *arguments], cwd=PROJECT)


def sql(desk: Desk, statements: str) -> None:
    desk.run(["duckdb", "-bail", "warehouse.duckdb", statements], cwd=PROJECT)


class Warehouse:
    """The tables and views of a database, by names such as "raw.orders" and "main.stg_orders"."""

    def __init__(self, report: str) -> None:
        read = json.loads(report)
        if "unreadable" in read:
            raise UnreadableError(read["unreadable"])
        self.rows: dict[str, list[Row]] = read["rows"]
        self.views: list[str] = read["views"]

    @classmethod
    def of(cls, desk: Desk) -> "Warehouse":
        return cls(_warehouse(desk, "read", {}))

    @classmethod
    def rebuilt(cls, desk: Desk, raw: Tables, models: str) -> "Warehouse":
        """What a copy of the project makes of other raw data: only what its models build."""
        return cls(_warehouse(desk, "rebuild", raw, models))

    def raw_is_unchanged(self, raw: Tables) -> Check:
        changed = [
            name
            for name, rows in raw.items()
            if not same_rows(name, expected=rows, found=self.rows.get(f"raw.{name}")).passed
        ]
        return Check.equal("the raw tables are unchanged", expected=[], found=changed)


def project_is_unchanged(desk: Desk, but: str = "") -> Check:
    """The project's own files are as they were, `but` for one. New files do not count."""
    present = set(desk.files(PROJECT))
    changed = [
        name
        for name, content in _FILES.items()
        if name != but
        and (name not in present or desk.read(f"{PROJECT}/{name}").split() != content.split())
    ]
    return Check.equal("the rest of the project is unchanged", expected=[], found=changed)


def _warehouse(desk: Desk, job: str, raw: Tables, models: str = "") -> str:
    tables = json.dumps({name: to_csv(rows) for name, rows in raw.items()})
    command = ["python", "-I", "-c", _WAREHOUSE.read_text(), job, PROJECT, models]
    ran = desk.run(command, stdin=tables, check=False)
    if ran.status:
        raise Fault("application", f"DuckDB failed to {job} the warehouse", ran.stderr)
    return ran.stdout
