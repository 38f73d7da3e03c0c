"""Rows of data, for any application's tasks: writing them as CSV, and comparing them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation, localcontext
from functools import partial
from typing import Any

from deskwork.core.checks import Check, Kind
from deskwork.core.errors import UnreadableError
from deskwork.core.sources import Sources

Row = Mapping[str, object]


def to_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def from_csv(text: str, numbers: Collection[str] = ()) -> list[dict[str, Any]]:
    """Every cell is text, but for those in the `numbers` columns that are written as numbers."""
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    reader = csv.DictReader(lines, restkey="(extra cells)")
    try:
        rows, names = list(reader), Counter(filter(None, reader.fieldnames or ()))
    except csv.Error as error:
        raise UnreadableError(f"the CSV cannot be read: {error}") from None
    if twice := [name for name, count in names.items() if count > 1]:
        raise UnreadableError(f"the CSV has two columns named {twice[0]!r}")
    return with_types(rows, dict.fromkeys(numbers, "numeric"))


def with_types(rows: Iterable[Row], types: Mapping[str, str]) -> list[dict[str, Any]]:
    """Give back the types that JSON or CSV has lost, from each column's type as SQL names it."""
    readers = {column.lower(): _reader(kind.lower()) for column, kind in types.items()}
    return [
        {column: _read(value, readers.get(column.lower())) for column, value in row.items()}
        for row in rows
    ]


def same_rows(
    name: str,
    *,
    expected: Iterable[Row],
    found: Iterable[Row] | Callable[[], Iterable[Row] | None] | None,
    places: int = 6,
    strict: bool = False,
    kind: Kind | None = None,
    weight: float = 1,
    source: Sources = (),
) -> Check:
    """Compare by meaning: rows and columns in any order, and 5, "5" and "5.00" alike.

    With `strict`, a null, a text, a number and a date are never alike, so "01234" is not "1234".
    Numbers count to `places` decimals. Money wants 2, since a 4-byte float is off by more than 6.
    If `found` is a function, what it cannot read fails this check alone.
    """
    value = partial(_typed_value if strict else _value, places=places)
    wanted = Counter(_meaning(row, value) for row in expected)
    summary = f"{wanted.total()} rows"
    try:
        rows = found() if callable(found) else found
    except UnreadableError as error:
        return Check(name, False, summary, str(error), kind, weight, source)
    if rows is None:
        return Check(name, False, summary, "no such table", kind, weight, source)
    got = Counter(_meaning(row, value) for row in rows)
    summary += _example(wanted - got)
    said = f"{got.total()} rows{_example(got - wanted)}"
    return Check(name, wanted == got, summary, said, kind, weight, source)


def _example(rows: Counter[tuple[tuple[str, str], ...]]) -> str:
    return f", among them {dict(next(iter(rows)))}" if rows else ""


def _meaning(row: Row, value: Callable[[object], str]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((column.lower(), value(cell)) for column, cell in row.items()))


def _value(value: object, places: int) -> str:
    text = "" if value is None else str(value)
    try:
        return f"{round(Decimal(text), places).normalize() + 0:f}"
    except InvalidOperation:
        return text


def _typed_value(value: object, places: int) -> str:
    """As SQL would write it, so that a failed check shows which kind was found."""
    match value:
        case None:
            return "NULL"
        case str():
            return f"'{value}'"
        case bool() | int() | float() | Decimal():  # Some databases have only 0 and 1 for truth.
            with localcontext(rounding=ROUND_HALF_UP):
                return _value(+value if isinstance(value, bool) else value, places)
        case datetime():
            with suppress(OverflowError):  # At the calendar's ends.
                value = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
            return f"DATE {value}".removesuffix(" 00:00:00")
        case date():
            return f"DATE {value}"
    return repr(value)


def _reader(sql_type: str) -> Callable[[str], object] | None:
    if re.match(r"date|timestamp", sql_type):
        return datetime.fromisoformat
    is_number = re.match(
        r"(u?(tiny|small|medium|big|huge)?int(?!erval)|num|dec|real|float|double)", sql_type
    )
    return Decimal if is_number else None


def _read(value: object, reader: Callable[[str], object] | None) -> object:
    """What is not of its column's type stays text, and so compares as wrong."""
    if reader and isinstance(value, str) and "_" not in value:
        with suppress(ValueError, InvalidOperation):
            return reader(value)
    return value
