"""MariaDB, as the database of a business system that data is taken from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check

PORT = 3306
# An account that may read every database, and change none.
READER, PASSWORD = "loader", "read-only"
Tables = Mapping[str, Sequence[Row]]
UNCHANGED = "nothing in MariaDB has changed"


def start(desk: Desk) -> None:
    desk.serve("mariadb", ["/usr/sbin/mariadbd"], port=PORT)
    sql(desk, f"grant select on *.* to {READER}@'127.0.0.1' identified by '{PASSWORD}'")


def sql(desk: Desk, statements: str) -> None:
    desk.await_port(PORT)
    desk.run(["mariadb"], stdin=statements)


def load(desk: Desk, database: str, schema: str, tables: Tables) -> None:
    """Make a database afresh, from `create table` statements and each table's rows."""
    statements = [f"create or replace database {database}; use {database};", schema]
    for name, rows in tables.items():
        values = ",\n".join(f"({', '.join(map(_literal, row.values()))})" for row in rows)
        statements.append(f"insert into {name} ({', '.join(rows[0])}) values {values};")
    sql(desk, "\n".join(statements))


def rows(desk: Desk, table: str) -> list[Row]:
    desk.await_port(PORT)
    ran = desk.run(["mariadb", "--xml", "-e", f"select * from {table} limit 10000"], check=False)
    try:
        result = ElementTree.fromstring(ran.stdout)
    except ElementTree.ParseError:
        raise UnreadableError(f"MariaDB's {table} cannot be read: {ran.stderr.strip()}") from None
    return [{field.attrib["name"]: field.text for field in row} for row in result]


def is_unchanged(desk: Desk, database: str, tables: Tables) -> Check:
    """A loose check of these tables' rows, with no kind. `Snapshot` has the strict one."""
    changed = [
        name
        for name, given in tables.items()
        if not same_rows(name, expected=given, found=rows(desk, f"{database}.{name}")).passed
    ]
    return Check.equal("the source's tables are unchanged", expected=[], found=changed)


class Snapshot:
    """The whole server's rows, definitions, users, grants and settings, to compare with later."""

    def __init__(self, desk: Desk) -> None:
        desk.await_port(PORT)
        # An open session can hold a lock for ever.
        limits = "--init-command=set lock_wait_timeout = 3, max_statement_time = 10"
        script = (Path(__file__).parent / "server.sql").read_text()
        ran = desk.run(["mariadb", "--skip-column-names", limits], stdin=script, check=False)
        if ran.status:
            raise UnreadableError(f"MariaDB cannot be read: {ran.stderr.strip()[-300:]}")
        self._lines = set(ran.stdout.splitlines())

    def unchanged(self, desk: Desk) -> Check:
        """A guard: nothing was added, dropped or altered since."""

        def changed() -> list[str]:
            return sorted({line.split("\t")[0] for line in self._lines ^ Snapshot(desk)._lines})

        return Check.equal(UNCHANGED, expected=[], found=changed, kind="guard")


def _literal(value: object) -> str:
    if value is None:
        return "null"
    return "'" + str(value).replace("\\", "\\\\").replace("'", "''") + "'"
