"""MariaDB, as the database of a business system that data is taken from."""

from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check

PORT = 3306
# An account that may read every database, and change none.
READER, PASSWORD = "loader", "read-only"
Tables = Mapping[str, Sequence[Row]]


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
    changed = [
        name
        for name, given in tables.items()
        if not same_rows(name, expected=given, found=rows(desk, f"{database}.{name}")).passed
    ]
    return Check.equal("the source's tables are unchanged", expected=[], found=changed)


def _literal(value: object) -> str:
    if value is None:
        return "null"
    return "'" + str(value).replace("\\", "\\\\").replace("'", "''") + "'"
