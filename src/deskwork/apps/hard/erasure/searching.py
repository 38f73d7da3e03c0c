"""Looking in the warehouse for what is left of people."""

import re
from collections.abc import Callable, Sequence

from deskwork.apps.hard.erasure.copies import found_in
from deskwork.apps.hard.erasure.requests import Request, accounts_of
from deskwork.apps.hard.sources import Row, Sources
from deskwork.apps.hard.warehouse import SCRIPTS
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

PERSONAL = {
    "raw.customers": ["name", "email", "phone", "city"],
    "raw.support_requests": ["email", "message"],
    "raw.payments": ["payer_email"],
}
# Each table's columns that can hold text, as one expression.
TEXTS = """
select c.oid::regclass::text as name, string_agg(quote_ident(attname) || '::text', ', ') as columns
from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0 and not attisdropped
join pg_type t on t.oid = atttypid and typcategory in ('S', 'U', 'A', 'C')
where relkind in ('r', 'm') and relispopulated
    and relnamespace::regnamespace::text !~ '^(pg_|information_schema)'
group by 1
"""
DEFINITIONS = """
select viewname::text as name, definition as text from pg_views
where schemaname !~ '^(pg_|information_schema)'
union all select proname::text, prosrc from pg_proc
where pronamespace::regnamespace::text !~ '^(pg_|information_schema)'
"""

Rows = Callable[[str], list[Row]]


def search(
    rows: Rows, traces: Sequence[str], tables: str = "", but: Sequence[str] = ()
) -> list[str]:
    """The traces in the tables whose names begin as the pattern does, `but` for these tables."""
    listed = f"unnest(array{[trace.lower() for trace in traces]}) trace"
    searches = [
        f"select trace || ' in {table['name']}' as found from {listed}, (select lower(string_agg("
        f"concat_ws(' ', {table['columns']}), ' ')) as text from {table['name']}) _ "
        "where strpos(text, trace) > 0"
        for table in rows(TEXTS)
        if re.match(tables, table["name"]) and table["name"] not in but
    ]
    return [row["found"] for row in rows(" union all ".join(searches))]


def held_in_raw(rows: Rows, requests: Sequence[Request]) -> dict[str, list[str]]:
    """What raw still holds of each person."""
    found = search(rows, [t for each in requests for t in each.traces()], "|".join(PERSONAL))
    cities = {row["id"] for row in rows("select id from raw.customers where city is not null")}
    return {
        each.name: [line for line in found if found_in(line, each.traces())]
        + [f"the city of {account['id']}" for account in each.accounts if account["id"] in cities]
        for each in requests
    }


def lost(rows: Rows, request: Request) -> list[str]:
    """The tables of raw in which some of this person's data has been emptied."""
    numbers = ", ".join(str(account["id"]) for account in request.accounts)
    orders = f"select id::text from raw.orders where customer_id in ({numbers})"
    theirs = {
        "raw.customers": f"id in ({numbers})",
        "raw.support_requests": f"customer_id in ({numbers})",
        "raw.payments": f"reference in ({orders})",
    }
    searches = (
        f"select '{table}' as name from {table} where {condition} "
        f"having min(num_nonnulls({', '.join(PERSONAL[table])})) is distinct from "
        f"{len(PERSONAL[table])}"
        for table, condition in theirs.items()
    )
    return [
        f"{request.name} is gone from {row['name']}" for row in rows(" union all ".join(searches))
    ]


def in_definitions(rows: Rows, traces: Sequence[str]) -> list[str]:
    found = rows(DEFINITIONS)
    return [f"{trace} in {row['name']}" for row in found for trace in found_in(row["text"], traces)]


def in_files(desk: Desk, traces: Sequence[str], but: Sequence[str]) -> list[str]:
    """In the exports and on the shared drive, packed or not."""
    script = (SCRIPTS / "search_files.py").read_text()
    ran = desk.run(["/opt/hard/bin/python", "-I", "-c", script, *traces], check=False)
    if ran.status:
        raise UnreadableError(f"the files cannot be read: {ran.stderr[-300:]}")
    return [path for path in ran.stdout.splitlines() if path not in but]


def others(rows: Rows, requests: Sequence[Request], sources: Sources) -> list[Row]:
    """For each table: how many rows it has, and a digest of those that are no requester's."""
    numbers = ", ".join(str(account["id"]) for account in accounts_of(requests))
    addresses = {address for each in requests for address in each.addresses}
    wrote = [
        row["id"]
        for row in sources.rows("support_requests")
        if row["email"].strip().lower() in addresses
    ]
    paid = [
        row["transaction_id"]
        for row in sources.feed("payments")
        if row["payer_email"].strip().lower() in addresses
    ]
    others = {
        "raw.customers": f"id not in ({numbers})",
        "raw.support_requests": f"id not in {tuple(wrote)}",
        "raw.payments": f"transaction_id not in {tuple(paid)}",
    }
    return rows(
        " union all ".join(
            f"select count(*), sum(hashtext(({', '.join(PERSONAL[table])})::text)) filter (where "
            f"{condition}) from {table}"
            for table, condition in others.items()
        )
    )
