"""Goals and guards on the workbook that an agent saved."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import zip_longest
from math import isclose
from typing import Literal

from deskwork.apps.calc.workbook import (
    Looks,
    Pivot,
    Sheet,
    Workbook,
    cell_looks,
    covers,
    parse_range,
    read_workbook,
    recalculated,
)
from deskwork.apps.tables import Row
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

UNCHANGED = "nothing else in the workbook has changed"
OWN_CURRENCY = "no amount is shown in another currency"
ALL_CELLS = "A:XFD"
# What a sheet has beside its cells.
_PARTS = (
    "hidden_rows", "filters", "charts", "pivots", "validations", "conditional_formats", "extras",
)  # fmt: skip
WHOLE_SHEET = (ALL_CELLS, *_PARTS)
# Calc saves 15 digits.
_TOLERANCE = {"rel_tol": 1e-12, "abs_tol": 1e-9}
_CURRENCY_MARKS = {
    "CHF": "CHF", "EUR": "EUR|€", "GBP": "GBP|£", "JPY": "JPY|¥", "PLN": "PLN|zł", "SEK": "SEK|kr",
    "USD": r"USD|\$",
}  # fmt: skip
# In a number format: padding, and the "[$" that opens a currency or a locale, as in "[$€-407]".
_UNSHOWN = re.compile(r"[_*].|\[\$|\\")


class Saved:
    """It reads on first use, so an unreadable file fails each check that needs it."""

    def __init__(self, desk: Desk, path: str) -> None:
        self._desk, self._path = desk, path

    @cached_property
    def book(self) -> Workbook:
        """As the file has it. The results that it stores for formulas are the agent's word."""
        return read_workbook(self._desk, self._path)

    @cached_property
    def values(self) -> Workbook:
        """With every formula worked out by a clean Calc."""
        has_formulas = any(sheet.formulas for sheet in self.book.sheets.values())
        return self.edited({}) if has_formulas else self.book

    def edited(self, changes: Mapping[str, Iterable[Row]]) -> Workbook:
        """As `recalculated`, in a trial."""
        with self._desk.trial(self._path) as trial:
            return recalculated(trial, self._path, changes)

    def filled(self, sheet: str, rows: Iterable[Row]) -> set[tuple[int, int]]:
        """As `filled_cells`, in a trial."""
        return self.looks(sheet, rows).filled

    def looks(self, sheet: str, rows: Iterable[Row]) -> Looks:
        """As `cell_looks`, in a trial."""
        with self._desk.trial(self._path) as trial:
            return cell_looks(trial, self._path, sheet, rows)

    def holds(
        self,
        name: str,
        sheet: str,
        rows: Sequence[Row],
        columns: Sequence[str],
        *,
        kind: Kind = "goal",
        weight: float = 1,
    ) -> Check:
        """These columns of the sheet have these rows' values, in this order and of these types."""
        return Check.equal(
            name,
            expected=[],
            found=lambda: differences(rows, self.values.sheet(sheet).rows, columns),
            kind=kind,
            weight=weight,
        )

    def shows_only(self, currency: str, sheet: str) -> Check:
        """The guard that no format names another currency, as Calc's button does with its "$"."""
        others = "|".join(marks for code, marks in _CURRENCY_MARKS.items() if code != currency)

        def mislabelled() -> list[str]:
            return [
                f"{address} has the format {shown}"
                for address, shown in self.book.sheet(sheet).number_formats.items()
                if re.search(others, _UNSHOWN.sub("", shown))
            ]

        return Check.equal(OWN_CURRENCY, expected=[], found=mislabelled, kind="guard")

    def keeps(
        self,
        start: Mapping[str, Sheet],
        but: Mapping[str, Sequence[str]] | None = None,
        *,
        new_sheets_for: Literal["charts", "pivots"] | None = None,
    ) -> Check:
        """The guard that the whole workbook is as at the `start`.

        For each sheet, `but` has the ranges and the parts, such as "charts", that may differ.
        In those ranges, any format will do that shows the value.
        """
        changes = partial(self.changes, start, but, new_sheets_for=new_sheets_for, strict=True)
        return Check.equal(UNCHANGED, expected=[], found=changes, kind="guard")

    def changes(
        self,
        start: Mapping[str, Sheet],
        but: Mapping[str, Sequence[str]] | None = None,
        *,
        new_sheets_for: Literal["charts", "pivots"] | None = None,
        strict: bool = False,
    ) -> list[str]:
        """What `keeps` finds. Formats, empty sheets and the book's extras count only if strict."""
        found = [f"{title} is gone" for title in start if title not in self.book.sheets]
        if not found and (order := [t for t in self.book.sheets if t in start]) != [*start]:
            found.append(f"the sheets are in the order {order}")
        for title, sheet in self.book.sheets.items():
            free = (but or {}).get(title, ())
            if title not in start and new_sheets_for and getattr(sheet, new_sheets_for):
                free = [new_sheets_for, *map(_room_for, sheet.pivots)]
            elif strict and title not in start and not free:
                found.append(f"{title} is new")
            before = start.get(title, Sheet())
            changed = _changes(before, sheet, free) + _reformatted(before, sheet, free) * strict
            found += [f"{title}: {change}" for change in changed]
        return found + self.book.extras * strict


def differences(expected: Iterable[Row], found: Iterable[Row], columns: Sequence[str]) -> list[str]:
    """Where a sheet's rows, which begin in its second, are not the expected ones."""
    rows: Iterable[tuple[Row, Row]] = zip_longest(expected, found, fillvalue={})
    return [
        f"{column} in row {number} is {got.get(column)!r}, not {wanted.get(column)!r}"
        for number, (wanted, got) in enumerate(rows, 2)
        for column in columns
        if not is_same(wanted.get(column), got.get(column))
    ]


def is_same(one: object, other: object) -> bool:
    """A number, its text and a truth value are three things."""
    if isinstance(one, bool) or isinstance(other, bool):
        return one is other
    if isinstance(one, int | float) and isinstance(other, int | float):
        return max(abs(one), abs(other)) < 1e300 and isclose(one, other, **_TOLERANCE)
    return one == other


def _room_for(pivot: Pivot) -> str:
    """Its result, and the rows above, where Calc puts its filters."""
    return f"A1:{pivot.cells.rpartition(':')[2]}"


def _changes(before: Sheet, after: Sheet, free: Sequence[str]) -> list[str]:
    old, new, ranges = _entries(before), _entries(after), " ".join(free)
    cells = [
        f"row {row}, column {column} holds {new.get((row, column))!r}"
        for row, column in sorted({*old, *new})
        if not is_same(old.get((row, column)), new.get((row, column)))
        and not covers(ranges, row, column)
    ]
    return cells + [
        f"{part} is {getattr(after, part)}"
        for part in _PARTS
        if part not in free and getattr(before, part) != getattr(after, part)
    ]


def _reformatted(before: Sheet, after: Sheet, free: Sequence[str]) -> list[str]:
    found, ranges = [], " ".join(free)
    for address, formats in after.formats.items():
        _, rows, columns = parse_range(address)
        if formats != before.formats.get(address) and not covers(ranges, rows.start, columns.start):
            found.append(f"{address} has {formats}")
    return found


def _entries(sheet: Sheet) -> dict[tuple[int, int], object]:
    """What was entered in each cell: a value or a formula."""
    entries = {
        (row, column): value
        for row, values in enumerate(sheet.cells, 1)
        for column, value in enumerate(values, 1)
        if value is not None
    }
    for address, formula in sheet.formulas.items():
        _, rows, columns = parse_range(address)
        if not rows:
            raise UnreadableError(f"{address} is no cell")
        entries[rows[0], columns[0]] = formula
    return entries
