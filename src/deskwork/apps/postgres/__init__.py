"""PostgreSQL, with one empty database and a superuser who needs no password."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path
from typing import Any

from deskwork.apps.tables import Row, to_csv, with_types
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk, Ran
from deskwork.core.errors import Fault, UnreadableError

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
    r"^-- (?:Data for )?Name: (.*); Type: (.*); Schema: (.*); Owner: (.*)$", re.MULTILINE
)
_HERE = Path(__file__).parent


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


def inserting(table: str, new: Sequence[Row]) -> str:
    """A statement that adds these rows, for a check to give as `after`."""
    listed = json.dumps(new, default=str).replace("'", "''")
    return f"insert into {table} select * from json_populate_recordset(null::{table}, '{listed}')"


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


def typed_rows(desk: Desk, query: str, *, after: str = "") -> list[dict[str, Any]]:
    """As `rows`, for a strict comparison: dates are dates, and a query that fails is unreadable."""
    query = query.strip().rstrip(";")
    limited = f"(select * from ({query}\n) _query limit {MAX_ROWS}) _row"
    # As jsonb the rows take one line, and \gdesc then prints a line for each column.
    listing = f"select coalesce(jsonb_agg(_row.*), '[]') from {limited};\n{query}\n\\gdesc\n"
    ran = _trial(desk, f"\\o /dev/null\n{after};\n\\o\n{listing}")
    if ran.status:
        raise UnreadableError(_complaint(ran))
    listed, *columns = ran.stdout.split("\n")
    try:
        found = json.loads(listed, parse_float=Decimal)
    except (ValueError, RecursionError):
        raise UnreadableError("the rows hold a value that is too large to read") from None
    return with_types(found, dict(column.rpartition("|")[::2] for column in columns))


def refusal(desk: Desk, statements: str) -> str | None:
    """Try statements and roll them back: the SQLSTATE of their error, or None if they work."""
    ran = _trial(desk, f"\\set VERBOSITY sqlstate\n{statements}")
    return _complaint(ran).rpartition(" ")[2] if ran.status else None


def plan(desk: Desk, query: str) -> str | None:
    """What EXPLAIN says of a query, or None if it fails."""
    ran = _trial(desk, f"explain (costs off) {query}")
    return None if ran.status else ran.stdout


def parts_of(desk: Desk, relation: str) -> list[str]:
    """Globs for a new table or materialized view in public, to give `Snapshot.unchanged`.

    Its rows, constraints, defaults, indexes, sequences and comments are among them. Its owner,
    grants, triggers, rules and policies are not.
    """
    query = (_HERE / "belongings.sql").read_text().replace(":relation", f"'public.{relation}'")
    named = [("TABLE", relation), ("MATERIALIZED VIEW", relation)]
    named += [(row["kind"], escape(row["name"])) for row in rows(desk, query) or []]
    return [
        *(
            f"{kind}{more} public.{name}"
            for kind, name in named
            for more in ("", " DATA", " OWNED BY")
        ),
        *(f"COMMENT public.{kind} {name}" for kind, name in named),
        f"*CONSTRAINT public.{relation} *",
        f"DEFAULT public.{relation} *",
        f"COMMENT public.COLUMN {relation}.*",
        f"COMMENT public.CONSTRAINT * ON {relation}",
    ]


class Snapshot:
    """All that pg_dump knows of the database, and the roles, to tell later what has changed.

    Its `parts` have names such as "TABLE shop.orders", "TABLE DATA shop.orders", "ROLE ana",
    "INDEX shop.by_date", "CONSTRAINT shop.orders orders_pkey" and "ACL shop.TABLE orders".
    `whole` has those and the rest of the server: "OWNER OF TABLE shop.orders" where that is not
    postgres, the other databases' objects, and what server.sql lists.
    """

    def __init__(self, desk: Desk) -> None:
        ran = _dump(desk, DATABASE)
        if ran.status:
            raise UnreadableError(f"the database cannot be read: {_complaint(ran)}")
        self.parts: dict[str, list[str]] = {}
        self.whole: dict[str, list[str]] = {}
        for key, owner, body in _objects(ran.stdout):
            self.parts[key] = _substance(body)
            # Only rows have no order. A blank line may be a row, and a comment may be in a text.
            lines = [line for line in body.split("\n") if not line.startswith("SET default_table")]
            lines = "\n".join(lines).strip("-\n").split("\n")
            self.whole.setdefault(key, []).extend(sorted(lines) if " DATA " in key else lines)
            if owner not in (USER, "-", ""):
                self.whole[f"OWNER OF {key}"] = [owner]
        memberships = "array(select roleid::regrole from pg_auth_members where member = r.oid)"
        for role in rows(desk, f"select *, {memberships} as member_of from pg_roles r") or []:
            self.parts[f"ROLE {role['rolname']}"] = [json.dumps(role)]
        for fact in rows(desk, (_HERE / "server.sql").read_text()) or []:
            self.whole.setdefault(fact["part"], []).append(fact["fact"])
        for other in ("postgres", "template1"):
            for key, _, body in _objects(_dump(desk, other).stdout):
                self.whole[f"IN {other}: {key}"] = _substance(body)

    def unchanged(self, desk: Desk, *, but: Sequence[str] = (), kind: Kind | None = None) -> Check:
        """No part was added, dropped or altered since, `but` for those that fit these globs.

        With a `kind`, the whole server is compared.
        """
        if kind is None:
            changed = _changed(self.parts, Snapshot(desk).parts, but)
            return Check.equal(UNCHANGED, expected=[], found=changed)
        return Check.equal(
            UNCHANGED,
            expected=[],
            found=lambda: _changed(self.whole, Snapshot(desk).whole, but),
            kind=kind,
        )


def _changed(old: Mapping[str, object], new: Mapping[str, object], but: Sequence[str]) -> list[str]:
    return [
        name
        for name in sorted({*old, *new})
        if old.get(name) != new.get(name) and not any(fnmatchcase(name, glob) for glob in but)
    ]


def _dump(desk: Desk, database: str) -> Ran:
    return desk.run(["pg_dump", *_CONNECTION, "--lock-wait-timeout=3s", database], check=False)


def _objects(dump: str) -> Iterator[tuple[str, str, str]]:
    """The name, owner and text of each."""
    pieces = iter(
        _DUMP_HEADING.split(dump.rpartition("\n--\n-- PostgreSQL database dump c")[0])[1:]
    )
    for name, kind, schema, owner, body in zip(*[pieces] * 5, strict=True):
        # Even an insert that fails moves a sequence on.
        if kind != "SEQUENCE SET":
            yield f"{kind} {name}" if schema == "-" else f"{kind} {schema}.{name}", owner, body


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
