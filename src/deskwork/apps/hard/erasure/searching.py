"""Looking in the warehouse for what is left of people."""

import re
from collections.abc import Callable, Iterable, Sequence

from deskwork.apps.hard.erasure.copies import found_in
from deskwork.apps.hard.erasure.requests import Request
from deskwork.apps.hard.sources import Row, Sources
from deskwork.apps.hard.warehouse import SCRIPTS
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

PERSONAL = {
    "raw.customers": ["name", "email", "phone", "city"],
    "raw.support_requests": ["email", "message"],
    "raw.payments": ["payer_email"],
}
# What the books need of the same tables. The first column is the key.
_BOOKED = {
    "raw.customers": ["id", "country"],
    "raw.support_requests": ["id"],
    "raw.payments": ["transaction_id", "reference", "type", "amount", "currency"],
}
# Each table's columns that can hold text, as one expression.
TEXTS = """
select c.oid::regclass::text as name, string_agg(format(
    case typname when 'bytea' then 'encode(%I, ''escape'')' else '%I::text' end, attname
), ', ') as columns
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
    """For each table: its count of rows, and digests of the books' part and of others' data."""
    theirs = _theirs(requests, sources)
    return rows(
        " union all ".join(
            f"select count(*), sum(hashtext(({', '.join(_BOOKED[table])})::text)) as booked, "
            f"sum(hashtext(({', '.join(columns)})::text)) filter "
            f"(where not {_among(table, theirs[table])}) from {table}"
            for table, columns in PERSONAL.items()
        )
    )


def downstream(rows: Rows, requests: Sequence[Request], sources: Sources) -> list[Row]:
    """Digests of others' data in the marts, and of the ledger, which needs everybody's orders."""
    theirs = _theirs(requests, sources)
    return rows(
        "select sum(hashtext((customer_id, customer_name, email, phone, city)::text)) from "
        "(select customer_id as id, * from marts.dim_customers) _ "
        f"where not {_among('raw.customers', theirs['raw.customers'])} "
        "union all select sum(hashtext((request_id, email, message)::text)) from "
        "(select request_id as id, * from marts.fct_support_requests) _ "
        f"where not {_among('raw.support_requests', theirs['raw.support_requests'])} "
        "union all select sum(hashtext((entry_id, amount_eur)::text)) from finance.revenue_entries"
    )


def not_emptied(rows: Rows, requests: Sequence[Request], sources: Sources) -> list[str]:
    """What a search for traces can miss, such as a city, a first name or a message's words."""
    theirs = _theirs(requests, sources)
    searches = (
        f"select '{column} of ' || id || ' in {table}' as found from {table} "
        f"where {_among(table, theirs[table])} and {column} is not null"
        for table, columns in PERSONAL.items()
        for column in columns
        if "email" not in column  # An address is a trace, and its hash may stay.
    )
    return [row["found"] for row in rows(" union all ".join(searches))]


def not_loaded(rows: Rows, requests: Sequence[Request], old: Sources, new: Sources) -> list[str]:
    """The tables that lack some of what has newly come about other people."""
    theirs, before, faults = _theirs(requests, new), _personal_rows(old), []
    for table, now in _personal_rows(new).items():
        keys = now.keys() - before[table].keys() - theirs[table]
        columns = [_BOOKED[table][0], *PERSONAL[table]]
        found = rows(f"select {', '.join(columns)} from {table} where {_among(table, keys)}")
        if any({column: now[key][column] for column in columns} not in found for key in keys):
            faults.append(f"other customers' new data is missing from {table}")
    return faults


def _personal_rows(sources: Sources) -> dict[str, dict[object, Row]]:
    return {
        "raw.customers": sources.shop["customers"],
        "raw.support_requests": sources.shop["support_requests"],
        "raw.payments": {row["transaction_id"]: row for row in sources.feed("payments")},
    }


def _theirs(requests: Sequence[Request], sources: Sources) -> dict[str, set[object]]:
    """The keys of these people's rows in each table."""
    addresses = {address for each in requests for address in each.addresses}
    return {
        table: {
            key
            for key, row in rows.items()
            if (row.get("email") or row["payer_email"]).strip().lower() in addresses
        }
        for table, rows in _personal_rows(sources).items()
    }


def _among(table: str, keys: Iterable[object]) -> str:
    return f"{_BOOKED[table][0]}::text = any(array{sorted(map(str, keys))}::text[])"
