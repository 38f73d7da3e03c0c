"""pgAdmin in the browser, on the PostgreSQL database of a wholesaler."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from deskwork.apps import postgres
from deskwork.apps.tables import Row
from deskwork.core.checks import Check
from deskwork.core.desk import Desk

UNCLUSTERED = "no table was clustered"
PORT = 5050
_PROJECT = Path(__file__).parent / "project"


def start(desk: Desk, *, lazy: bool = False) -> None:
    """Start pgAdmin, and PostgreSQL with its empty database. Only pgAdmin can be `lazy`."""
    command = ["/opt/pgadmin/bin/python", "-P", "/etc/pgadmin/serve.py"]
    desk.serve("pgadmin", command, port=PORT, lazy=lazy)
    postgres.start(desk)


def open_page(desk: Desk) -> None:
    desk.open_page(f"http://localhost:{PORT}/browser/", shows="Servers")


def open_wholesaler(
    desk: Desk, tables: Mapping[str, Sequence[Row]], script: str = "", *, then: str = ""
) -> postgres.Snapshot:
    """Lay out the wholesaler's database, show pgAdmin, and return how things stand.

    `script` names a file of project/ with more tables. The SQL in `then` runs once they are filled.
    """
    start(desk)
    for name in filter(None, ("wholesaler", script)):
        postgres.sql(desk, (_PROJECT / f"{name}.sql").read_text(encoding="utf-8"))
    for name, rows in tables.items():
        postgres.load(desk, name, rows)
    postgres.sql(desk, f"{then}; analyze")
    before = postgres.Snapshot(desk)
    open_page(desk)
    return before


def unclustered(desk: Desk) -> Check:
    """For users' tasks. `postgres.Snapshot` notices a clustered table too."""
    query = "select indrelid::regclass::text as name from pg_index where indisclustered"
    return Check.equal(
        UNCLUSTERED, expected=[], found=lambda: postgres.typed_rows(desk, query), kind="guard"
    )
