"""The metric of a spreadsheet: a list of rules, each of which compares one aspect of two sheets."""

import functools
import zipfile
from pathlib import Path
from typing import Any

import openpyxl

from .catalog import SHEET_ADDRESS, sheet_keys
from .charts import charts, pivot_tables
from .formulas import stored_value
from .styles import cell_style, styles
from .verdict import PASSED, Check, Verdict, equal

MAX_UNPACKED_BYTES = 256 << 20

Rule = dict[str, Any]


class _Workbook:
    def __init__(self, file: Path) -> None:
        # zipfile reads no more of a member than its declared size.
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"{file.name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
        self.file = file
        self.formulas = openpyxl.load_workbook(file)

    @functools.cached_property
    def values(self) -> Any:
        """The same workbook, with each formula's cached value in its place."""
        return openpyxl.load_workbook(self.file, data_only=True)

    def title(self, sheet: int | str) -> str | None:
        titles: list[str] = [worksheet.title for worksheet in self.formulas.worksheets]
        if isinstance(sheet, int):
            return titles[sheet] if -len(titles) <= sheet < len(titles) else None
        return sheet if sheet in titles else None


def compare_table(gold: Path, rules: list[Rule]) -> Check:
    golden = _Workbook(gold)
    addresses = [[_address(rule[key]) for key in sheet_keys(rule)] for rule in rules]
    from_gold = {
        (number, sheet): _read(rule, golden, sheet)
        for number, rule in enumerate(rules)
        for in_gold, sheet in addresses[number]
        if in_gold
    }

    def check(result: Path) -> Verdict:
        book = _Workbook(result)
        for number, rule in enumerate(rules):
            sides = []
            for in_gold, sheet in addresses[number]:
                side = from_gold[number, sheet] if in_gold else _read(rule, book, sheet)
                if side is None:
                    name = f"at index {sheet}" if isinstance(sheet, int) else f"named {sheet!r}"
                    owner = "the gold" if in_gold else result.name
                    return Verdict(0, f"{rule['type']}: a sheet {name}", f"{owner} has none")
                sides.append(side)
            if not (verdict := _compare(rule, *sides)).value:
                return verdict
        return PASSED

    return check


def _address(address: int | str) -> tuple[bool, int | str]:
    """Whether the sheet is in the gold, and its index or name."""
    if isinstance(address, int):
        return False, address
    match = SHEET_ADDRESS.fullmatch(address)
    assert match
    return match[1] == "E", match[3] or int(match[2])


def _read(rule: Rule, book: _Workbook, sheet: int | str) -> Any:
    """What the rule looks at in one sheet, or None if it fails for want of the sheet."""
    if (title := book.title(sheet)) is None:
        return None if rule["type"] in ("sheet_data", "check_cell") else {}
    match rule["type"]:
        case "sheet_data":
            from .frames import read_frame  # pandas is slow to import.

            return read_frame(book.file, title, rule.get("precision", 4))
        case "chart":
            return charts(book.formulas[title], rule["chart_props"])
        case "pivot_table":
            return pivot_tables(book.formulas[title], rule["pivot_props"])
        case "style":
            return styles(book.formulas[title], book.values[title], rule["props"])
        case _:
            cell = book.formulas[title][rule["coordinate"]]
            return {
                name: stored_value(book.values[title][cell.coordinate])
                if name == "value"
                else cell_style(cell, name)
                for name in rule["props"]
            }


def _compare(rule: Rule, got: Any, wanted: Any = None) -> Verdict:
    match rule["type"]:
        case "sheet_data":
            from .frames import compare_frames

            return compare_frames(wanted, got)
        case "check_cell":
            wanted = {name: test["ref"] for name, test in rule["props"].items()}
            return equal(f"check_cell: {rule['coordinate']}", wanted, got)
        case kind:
            return equal(kind, wanted, got)
