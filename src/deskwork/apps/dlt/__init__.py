"""dlt, on a project in ~/loader whose load.py fills a DuckDB file."""

from collections.abc import Sequence
from pathlib import Path

from deskwork.apps import mariadb
from deskwork.apps.projects import Contents, Files, Project, filled, filled_tree
from deskwork.core.desk import Desk

LOADER = Project("dlt", "loader")
SCRIPT = "load.py"
RUN = f"python {SCRIPT}"
# What dlt prints once it has loaded the data.
LOADED = "is LOADED"

_HERE = Path(__file__).parent


def project(name: str, /, **values: object) -> dict[str, str]:
    return filled_tree(_HERE / "project" / name, values)


def snippet(name: str, /, **values: object) -> str:
    return filled(_HERE / "snippets" / name, values)


def secrets(database: str) -> dict[str, str]:
    """The file that leads dlt to a MariaDB database."""
    login = {"user": mariadb.READER, "password": mariadb.PASSWORD, "port": mariadb.PORT}
    return {".dlt/secrets.toml": snippet("secrets.toml", database=database, **login)}


def edit_and_run(files: Files, desk: Desk) -> None:
    """A way through a task with no screen."""
    LOADER.write(desk, files)
    desk.run(RUN, cwd=LOADER.folder)


def run_copy(desk: Desk, copy: Project) -> None:
    """Run a copy of the project, with a memory of past loads that is its own."""
    copy.attempt(desk, ["env", f"DLT_DATA_DIR={copy.folder}/.state", *RUN.split()])


def rehearse(desk: Desk, database: str, schema: str, states: Sequence[mariadb.Tables]) -> Contents:
    """Point a copy of the project at a passing database, and run it on each state of that."""
    stand_in = "rehearsal"
    with LOADER.copy(desk, {database: stand_in}) as copy:
        try:
            for tables in states:
                mariadb.load(desk, stand_in, schema, tables)
                run_copy(desk, copy)
        finally:
            mariadb.sql(desk, f"drop database if exists {stand_in}")
        return copy.contents(desk)
