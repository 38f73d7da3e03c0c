"""Excel workbooks: making them, and reading what was saved.

write_workbook(desk, "stock.xlsx", {"Stock": Sheet.of([{"sku": "A-1", "units": 4}])})
read_workbook(desk, "stock.xlsx").sheet("Stock").rows
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, PlainSerializer, ValidationError

from deskwork.apps.calc.filters import Filter
from deskwork.apps.tables import Row
from deskwork.core.actions import explain
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError
from deskwork.core.outcome import Check

_PYTHON = "/opt/openpyxl/bin/python"
_SCRIPTS = Path(__file__).parent / "scripts"
_CORNER = r"([A-Z]{1,3})([1-9]\d{0,6})?"
_RANGE = re.compile(rf"(?:'?(.+?)'?!)?{_CORNER}(?::{_CORNER})?")

# A number, text, a truth value, a date or None. JSON has no dates, so they travel with a tag.
Value = Annotated[
    Any,
    BeforeValidator(lambda v: date.fromisoformat(v["date"]) if isinstance(v, dict) else v),
    PlainSerializer(lambda v: {"date": v.isoformat()} if isinstance(v, date) else v),
]


class Series(BaseModel):
    """Ranges such as "Sales!B2:B13"."""

    values: str
    categories: str = ""
    name: str = ""
    # False if it is told to draw no line, as in Calc's "Points Only", or a transparent one.
    has_line: bool = True
    # Its name as text, where `name` gives no cell.
    label: str = ""
    # The ends of its Y axis, where they are fixed.
    lowest: float | None = None
    highest: float | None = None

    def shows(self, value: object) -> bool:
        """False for a number that lies beyond an end of its axis."""
        return not isinstance(value, int | float) or (
            (self.lowest is None or value >= self.lowest)
            and (self.highest is None or value <= self.highest)
        )


class Chart(BaseModel):
    # "column", "bar", "line", "pie", "area", "scatter"...
    kind: str
    series: list[Series]
    title: str = ""
    y_title: str = ""
    stacked: bool = False
    # False if its X axis or that axis's labels are switched off, so that no category is named.
    has_x_axis: bool = True
    has_legend: bool = True
    # True if it is too small to show anything.
    is_tiny: bool = False


class Pivot(BaseModel):
    source: str
    rows: list[str] = []
    columns: list[str] = []
    # Each a function, such as "sum" or "average", and a field.
    data: list[tuple[str, str]] = []
    # Where its result stands on its sheet.
    cells: str = "A1"


class Validation(BaseModel):
    # Ranges, with spaces between them.
    cells: str
    # "list", "whole", "decimal", "date"...
    kind: str
    formula: str
    # Whether other entries are refused, and not just warned of.
    refuses: bool = True
    message: str = ""
    # Whether a list is offered in the cell.
    offers: bool = True


class Highlight(BaseModel):
    """A conditional format that fills a cell while a formula is true."""

    cells: str
    formula: str
    # Whether it makes the text bold instead.
    is_bold: bool = False
    # The fill's red, green and blue.
    colour: str = "FFCCCC"


class Looks(BaseModel):
    """The rows and columns of the cells that Calc draws in a way of their own."""

    filled: set[tuple[int, int]] = set()
    # With emphasis, coloured text or a border.
    styled: set[tuple[int, int]] = set()


class Sheet(BaseModel):
    # Row by row from A1. A formula's cell holds its result, and text is never taken for a formula.
    cells: list[list[Value]] = []
    # By address, as in {"C2": "=A2*B2"}.
    formulas: dict[str, str] = {}
    hidden_rows: list[int] = []
    # Whether the file says that a filter is on. `filters` has its conditions.
    filtered: bool = False
    charts: list[Chart] = []
    pivots: list[Pivot] = []
    validations: list[Validation] = []
    # Only written: `filled_cells` tells what the saved ones do.
    highlights: list[Highlight] = []
    filters: list[Filter] = []
    # Only written: the colours of cells' backgrounds, as in {"B2": "FFCCCC"}.
    backgrounds: dict[str, str] = {}
    # Only read: the ranges of all conditional formats, and such things as "column C is hidden".
    conditional_formats: list[str] = []
    extras: list[str] = []
    # Only read: each conditional format's kind, such as "expression" or "dataBar".
    rule_kinds: list[str] = []
    # Only read: the cells that do not look as they would be written, as in {"B2": "a border"}.
    formats: dict[str, str] = {}
    # By address, as in {"B2": "0.00"}. Those of dates and empty cells are not read.
    number_formats: dict[str, str] = {}

    @classmethod
    def of(cls, rows: Sequence[Row], **more: Any) -> "Sheet":
        """A table with its column names in the first row."""
        return cls(cells=[list(rows[0]), *(list(row.values()) for row in rows)], **more)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows below the first, by the names in it. A column with no name goes by number."""
        names = [str(name or n) for n, name in enumerate(self.cells[0], 1)] if self.cells else []
        return [dict(zip(names, row, strict=False)) for row in self.cells[1:]]

    def holds(
        self, name: str, rows: Iterable[Row], *, only: str = "", but: Collection[str] = ()
    ) -> Check:
        """It has these rows in this order: in `only` one column, or in all `but` some.

        A number is not the same as its text, since it is not to a spreadsheet.
        """

        def compared(row: Row | None) -> dict[str, object] | None:
            return (
                None
                if row is None
                else {
                    column: round(value, 6) if isinstance(value, float) else value
                    for column, value in row.items()
                    if only in ("", column) and column not in but
                }
            )

        for number, pair in enumerate(zip_longest(rows, self.rows), 2):
            expected, found = map(compared, pair)
            if expected != found:
                return Check(name, False, f"row {number}: {expected}", f"row {number}: {found}")
        return Check(name, True)

    def within(self, cells: str) -> list[list[Any]]:
        """The used part of a range such as "B2:C9" or "$A:$A"."""
        _, rows, columns = parse_range(cells)
        return [
            row[columns.start - 1 : columns.stop - 1]
            for row in self.cells[rows.start - 1 : rows.stop - 1]
        ]


class Workbook(BaseModel):
    sheets: dict[str, Sheet]
    # Only read: such things as "there is a picture or a shape".
    extras: list[str] = []

    def sheet(self, name: str) -> Sheet:
        if name not in self.sheets:
            raise UnreadableError(f"the workbook has no sheet {name!r}")
        return self.sheets[name]

    def values(self, cells: str) -> list[Any]:
        """The values in a range such as "Sales!B2:B13", row by row. None of what is no range."""
        sheet = self.sheets.get(parse_range(cells)[0], Sheet())
        return [value for row in sheet.within(cells) for value in row]

    def keeps(self, name: str, sheets: Mapping[str, Sheet]) -> Check:
        """These sheets still have these values in these places, whatever their formats."""
        changed = [
            title
            for title, sheet in sheets.items()
            if title not in self.sheets or self.sheets[title].cells != sheet.cells
        ]
        return Check.equal(name, expected=[], found=changed)


def parse_range(cells: str) -> tuple[str, range, range]:
    """A range's sheet, rows and columns, counted from 1. They are empty if it is not a range."""
    if not (match := _RANGE.fullmatch(cells.replace("$", ""))):
        return "", range(1, 1), range(1, 1)
    sheet, left, top, right, bottom = match.groups()
    last_row = (bottom if right else top) or 1 << 20
    rows = range(int(top or 1), int(last_row) + 1)
    return sheet or "", rows, range(_number(left), _number(right or left) + 1)


def covers(ranges: str, row: int, column: int) -> bool:
    """Whether a cell lies in any of the ranges in, say, "A2:A9 C2:C9"."""
    parsed = map(parse_range, ranges.split())
    return any(row in rows and column in columns for _, rows, columns in parsed)


def write_workbook(desk: Desk, path: str, sheets: Mapping[str, Sheet]) -> None:
    """Formulas and pivot tables have no results until Calc has saved it: see `save_with_calc`."""
    _script(desk, "write", [path], Workbook(sheets=dict(sheets)).model_dump_json())


def save_with_calc(desk: Desk, path: str, sheets: Mapping[str, Sheet]) -> None:
    """Write a workbook as Calc would have saved it, results and all."""
    write_workbook(desk, path, sheets)
    _script(desk, "read", ["resave", path])


def read_workbook(desk: Desk, path: str) -> Workbook:
    """The workbook as it was last saved, of at most 200,000 cells."""
    return _workbook(path, _report(desk, "saved", path))


def recalculated(desk: Desk, path: str, changes: Mapping[str, Iterable[Row]]) -> Workbook:
    """What Calc makes of a copy in which these sheets' rows have other values in some columns."""
    return _workbook(path, _report(desk, "recalculated", path, changes))


def filled_cells(desk: Desk, path: str, sheet: str, rows: Iterable[Row]) -> set[tuple[int, int]]:
    """The row and column of each cell that Calc colours, in a copy changed as by `recalculated`."""
    return cell_looks(desk, path, sheet, rows).filled


def cell_looks(desk: Desk, path: str, sheet: str, rows: Iterable[Row]) -> Looks:
    """How Calc draws the sheet's cells, in a copy changed as by `recalculated`."""
    report = _report(desk, "filled", path, {sheet: rows})
    return Looks(filled=report["cells"], styled=report["styled"])


def occurrences(desk: Desk, path: str, words: Sequence[str]) -> dict[str, int]:
    """How often each is written, in any letter case, in all of the file, properties included."""
    return dict(zip(words, _read(desk, "count", path, json.dumps(words))["counts"], strict=True))


def _workbook(path: str, report: object) -> Workbook:
    try:
        return Workbook.model_validate(report)
    except ValidationError as error:
        raise UnreadableError(f"{path} cannot be read: {explain(error)}") from None


def _report(
    desk: Desk, job: str, path: str, changes: Mapping[str, Iterable[Row]] | None = None
) -> Any:
    sheets = {name: Sheet.of([*rows]) for name, rows in (changes or {}).items()}
    return _read(desk, job, path, Workbook(sheets=sheets).model_dump_json())


def _read(desk: Desk, job: str, path: str, given: str) -> Any:
    printed = _script(desk, "read", [job, path], given)
    if "unreadable" in (report := json.loads(printed)):
        raise UnreadableError(f"{path} cannot be read: {report['unreadable']}")
    return report


def _script(desk: Desk, name: str, arguments: list[str], stdin: str = "") -> str:
    source = (_SCRIPTS / f"{name}.py").read_text()
    ran = desk.run([_PYTHON, "-I", "-c", source, *arguments], stdin=stdin, check=False)
    if ran.status:
        raise Fault("application", f"openpyxl failed to {name} {arguments[-1]}", ran.stderr)
    return ran.stdout


def _number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
