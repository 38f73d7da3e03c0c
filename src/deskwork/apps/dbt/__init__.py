"""dbt with DuckDB, in the terminal or in VS Code, on a small web shop's project."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from deskwork.apps import vscode
from deskwork.apps.projects import Contents, Files, Project, filled, filled_tree
from deskwork.apps.tables import Row, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step

PROJECT = "shop"
SHOP = Project("dbt", PROJECT)
Tables = Mapping[str, Sequence[Row]]

_HERE = Path(__file__).parent
FILES = filled_tree(_HERE / "project", {})


def additions(name: str, /, **values: object) -> dict[str, str]:
    """The files in `additions/NAME`, which one task lays over the project."""
    return filled_tree(_HERE / "additions" / name, values)


def snippet(name: str, /, **values: object) -> str:
    return filled(_HERE / "snippets" / name, values)


def write_project(desk: Desk, raw: Tables, added: Files | None = None) -> None:
    """Write the project and load its raw tables."""
    SHOP.write(desk, {**FILES, **(added or {})})
    _load(desk, SHOP, raw)


def open_project(desk: Desk, raw: Tables, added: Files | None = None) -> None:
    write_project(desk, raw, added)
    desk.open_terminal(PROJECT)


def open_in_vscode(desk: Desk, raw: Tables, added: Files | None = None) -> None:
    write_project(desk, raw, added)
    vscode.open_folder(desk, PROJECT, shows="dbt_project.yml")


def run_in_vscode(command: str) -> list[Step]:
    return [vscode.open_terminal(), *vscode.run(command, until="Completed successfully")]


def dbt(desk: Desk, *arguments: str) -> None:
    desk.run(["dbt", *arguments], cwd=PROJECT)


def edit_and_run(files: Files, command: str, desk: Desk) -> None:
    """A way through a task with no screen."""
    SHOP.write(desk, files)
    desk.run(command, cwd=PROJECT)


def sql(desk: Desk, statements: str) -> None:
    desk.run(["duckdb", "-bail", "warehouse.duckdb", statements], cwd=PROJECT)


class Warehouse(Contents):
    """The tables and views of a database, by names such as "raw.orders" and "main.stg_orders"."""

    @classmethod
    def of(cls, desk: Desk, project: Project = SHOP) -> "Warehouse":
        contents = project.contents(desk)
        return cls(contents.rows, contents.views)

    @classmethod
    def rebuilt(cls, desk: Desk, raw: Tables, models: str) -> "Warehouse":
        """What a copy of the project makes of other raw data: only what its models build."""
        return cls.after(desk, ["run", "--select", models], [raw])

    @classmethod
    def after(
        cls,
        desk: Desk,
        arguments: Sequence[str],
        loads: Sequence[Tables],
        swaps: Mapping[str, str] | None = None,
    ) -> "Warehouse":
        """What a copy of the project holds if dbt is run after each of these loads in turn."""
        with SHOP.copy(desk, swaps) as copy:
            for raw in loads:
                _load(desk, copy, raw)
                copy.attempt(desk, ["dbt", *arguments])
            return cls.of(desk, copy)

    def raw_is_unchanged(self, raw: Tables) -> Check:
        changed = [
            name
            for name, rows in raw.items()
            if not same_rows(name, expected=rows, found=self.rows.get(f"raw.{name}")).passed
        ]
        return Check.equal("the raw tables are unchanged", expected=[], found=changed)


def project_is_unchanged(
    desk: Desk, but: str | Sequence[str] = (), added: Files | None = None
) -> Check:
    """The project's own files are as they were, `but` for some. New files do not count."""
    exempt = [but] if isinstance(but, str) else but
    return SHOP.is_unchanged(desk, {**FILES, **(added or {})}, exempt)


def _load(desk: Desk, project: Project, raw: Tables) -> None:
    tables = json.dumps({name: to_csv(rows) for name, rows in raw.items()})
    script = (_HERE / "scripts" / "load_raw.py").read_text()
    desk.run(["/opt/dbt/bin/python", "-I", "-c", script], cwd=project.folder, stdin=tables)
