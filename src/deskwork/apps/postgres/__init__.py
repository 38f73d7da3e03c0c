"""PostgreSQL, with one empty database and a superuser who needs no password."""

import json
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from deskwork.apps.tables import Row, to_csv
from deskwork.core.desk import Desk, Ran
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.outcome import Check

PORT = 5432
USER, DATABASE = "postgres", "warehouse"
URL = f"postgresql://{USER}@localhost:{PORT}/{DATABASE}"
MAX_ROWS = 100_000

# The name of the check that `Snapshot.unchanged` makes.
UNCHANGED = "nothing else in the database has changed"

_CONNECTION = (f"--port={PORT}", f"--username={USER}", "--no-password")
# A view can be made to run for ever, and an open transaction can hold a lock for ever.
_LIMITS = "set local statement_timeout = '10s'; set local lock_timeout = '3s'"
_DUMP_HEADING = re.compile(
    r"^-- (?:Data for )?Name: (.*); Type: (.*); Schema: (.*); Owner: .*$", re.MULTILINE
)


def start(desk: Desk) -> None:
    """Start the server, and wait until it takes queries."""
    desk.serve("postgres", ["postgres"], port=PORT)
    desk.await_port(PORT)
    # It listens a moment before it is ready.
    desk.run("until pg_isready --quiet; do sleep 0.02; done", timeout=60)


def sql(desk: Desk, statements: str) -> None:
    """Run statements that must work, for laying out a task or making a mistake."""
    ran = _psql(desk, statements)
    if ran.status:
        raise Fault("task", f"PostgreSQL refused a statement: {_complaint(ran)}", ran.stderr)


def load(desk: Desk, table: str, new: Sequence[Row]) -> None:
    """Add rows to a table that exists. None and "" both become NULL."""
    sql(desk, f"copy {table} ({', '.join(new[0])}) from stdin (format csv, header);\n{to_csv(new)}")


def rows(desk: Desk, query: str, *, after: str = "") -> list[dict[str, Any]] | None:
    """A query's rows as JSON values, or None if it fails, as it does on a missing table.

    The statements in `after` run first. Their effect is rolled back, so a check may try things out.
    """
    wrapped = f"select coalesce(json_agg(_row), '[]') from (table _query limit {MAX_ROWS}) _row"
    ran = _trial(
        desk,
        f"\\o /dev/null\n{after};\n\\o\nwith _query as ({query.strip().rstrip(';')}\n) {wrapped}",
    )
    return None if ran.status else list(json.loads(ran.stdout))


def refusal(desk: Desk, statements: str) -> str | None:
    """Try statements and roll them back: the SQLSTATE of their error, or None if they work."""
    ran = _trial(desk, f"\\set VERBOSITY sqlstate\n{statements}")
    return _complaint(ran).rpartition(" ")[2] if ran.status else None


def plan(desk: Desk, query: str) -> str | None:
    """What EXPLAIN says of a query, or None if it fails."""
    ran = _trial(desk, f"explain (costs off) {query}")
    return None if ran.status else ran.stdout


class Snapshot:
    """All that pg_dump knows of the database, and the roles, to tell later what has changed.

    Its parts have names such as "TABLE shop.orders", "TABLE DATA shop.orders", "ROLE ana",
    "INDEX shop.by_date", "CONSTRAINT shop.orders orders_pkey" and "ACL shop.TABLE orders".
    """

    def __init__(self, desk: Desk) -> None:
        ran = desk.run(["pg_dump", *_CONNECTION, "--lock-wait-timeout=3s", DATABASE], check=False)
        if ran.status:
            raise UnreadableError(f"the database cannot be read: {_complaint(ran)}")
        self.parts: dict[str, list[str]] = {}
        pieces = iter(_DUMP_HEADING.split(ran.stdout.rpartition("\\unrestrict ")[0])[1:])
        for name, kind, schema, body in zip(pieces, pieces, pieces, pieces, strict=True):
            # Even an insert that fails moves a sequence on.
            if kind != "SEQUENCE SET":
                key = f"{kind} {name}" if schema == "-" else f"{kind} {schema}.{name}"
                self.parts[key] = _substance(body)
        memberships = "array(select roleid::regrole from pg_auth_members where member = r.oid)"
        for role in rows(desk, f"select *, {memberships} as member_of from pg_roles r") or []:
            self.parts[f"ROLE {role['rolname']}"] = [json.dumps(role)]

    def unchanged(self, desk: Desk, *, but: Sequence[str] = ()) -> Check:
        """No part was added, dropped or altered since, `but` for those that fit these globs."""
        now = Snapshot(desk).parts
        changed = [
            name
            for name in sorted({*self.parts, *now})
            if self.parts.get(name) != now.get(name)
            and not any(fnmatchcase(name, pattern) for pattern in but)
        ]
        return Check.equal(UNCHANGED, expected=[], found=changed)


def _substance(body: str) -> list[str]:
    """A part's lines, less the dump's own. They are sorted, since rows have no order."""
    noise = ("--", "SET default_table")
    return sorted(line for line in body.split("\n") if line and not line.startswith(noise))


def _trial(desk: Desk, statements: str) -> Ran:
    ran = _psql(desk, f"begin; {_LIMITS};\n{statements};\nrollback")
    if ran.status == 2:  # psql's status for a failed connection
        raise UnreadableError(f"the database cannot be read: {_complaint(ran)}")
    return ran


def _psql(desk: Desk, script: str) -> Ran:
    plain = ("--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1")
    return desk.run(["psql", *_CONNECTION, *plain, DATABASE], stdin=script, check=False)


def _complaint(ran: Ran) -> str:
    lines = ran.stderr.strip().splitlines() or ["no reason was given"]
    return next((line for line in lines if "error:" in line.lower()), lines[-1])
