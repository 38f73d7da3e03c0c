"""Rows of data, for any application's tasks: writing them as CSV, and comparing them."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation

from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check

Row = Mapping[str, object]


def to_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def from_csv(text: str) -> list[dict[str, str]]:
    try:
        return list(csv.DictReader(io.StringIO(text, newline=""), restkey="(extra cells)"))
    except csv.Error as error:
        raise UnreadableError(f"the CSV cannot be read: {error}") from None


def same_rows(
    name: str, *, expected: Iterable[Row], found: Iterable[Row] | None, places: int = 6
) -> Check:
    """Compare by meaning: rows and columns in any order, and 5, "5" and "5.00" alike.

    Numbers count to `places` decimals. Money wants 2, since a 4-byte float is off by more than 6.
    """
    wanted = Counter(_meaning(row, places) for row in expected)
    summary = f"{wanted.total()} rows"
    if found is None:
        return Check(name, False, summary, "no such table")
    got = Counter(_meaning(row, places) for row in found)
    if lacking := wanted - got:
        summary += f", among them {dict(next(iter(lacking)))}"
    surplus = f", among them {dict(next(iter(got - wanted)))}" if got - wanted else ""
    return Check(name, wanted == got, summary, f"{got.total()} rows{surplus}")


def _meaning(row: Row, places: int) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((column.lower(), _value(value, places)) for column, value in row.items()))


def _value(value: object, places: int) -> str:
    text = "" if value is None else str(value)
    try:
        return f"{round(Decimal(text), places).normalize() + 0:f}"
    except InvalidOperation:
        return text
