"""Runs in the sandbox: describe a saved workbook, or what Calc makes of a changed copy of it."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import zipfile
from datetime import date, datetime, time
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

MAX_CELLS = 200_000
MAX_UNPACKED_BYTES = 30 << 20
MAX_MEMORY = 512 << 20
CALC_SECONDS = 90


def load(path, **options):
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
    # openpyxl makes an object for each cell of a merged range, however vast.
    usual = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, usual[1]))
    try:
        return load_workbook(path, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, usual)


def describe(path):
    entered, computed = load(path), load(path, data_only=True)
    sheets = {sheet.title: describe_sheet(sheet, computed) for sheet in entered.worksheets}
    for sheet in entered.chartsheets:
        sheets[sheet.title] = {"charts": [describe_chart(chart) for chart in sheet._charts]}
    return {"sheets": sheets}


def describe_sheet(sheet, computed):
    # Not iter_rows: one formatted cell in a far corner would make it walk billions.
    cells = computed[sheet.title]._cells
    values = {place: cell.value for place, cell in cells.items() if cell.value not in (None, "")}
    height, width = (max((place[axis] for place in values), default=0) for axis in (0, 1))
    if height * width > MAX_CELLS:
        raise ValueError(f"the sheet {sheet.title!r} spans more than {MAX_CELLS:,} cells")
    auto_filters = [sheet.auto_filter, *(table.autoFilter for table in sheet.tables.values())]
    filters = [each for found in auto_filters if found for each in describe_filters(found)]
    return {
        "cells": [
            [plain(values.get((row, column))) for column in range(1, width + 1)]
            for row in range(1, height + 1)
        ],
        "formulas": {
            cell.coordinate: str(getattr(cell.value, "text", cell.value))
            for cell in sheet._cells.values()
            if cell.data_type == "f"
        },
        "hidden_rows": [n for n, row in sheet.row_dimensions.items() if row.hidden and n <= height],
        "filtered": bool(sheet.sheet_properties.filterMode or filters),
        "filters": filters,
        "conditional_formats": [str(rules.sqref) for rules in sheet.conditional_formatting],
        "extras": extras(sheet),
        "charts": [describe_chart(chart) for chart in sheet._charts],
        "pivots": [describe_pivot(pivot, computed) for pivot in sheet._pivots],
        "validations": [
            {
                "cells": str(rule.sqref),
                "kind": rule.type or "",
                "formula": resolved(resolved(rule.formula1 or "", sheet), computed),
                "refuses": bool(rule.showErrorMessage) and rule.errorStyle in (None, "stop"),
                "message": rule.error or "",
                "offers": not rule.showDropDown,  # The format's name for it says the opposite.
            }
            for rule in sheet.data_validations.dataValidation
        ],
    }


def describe_filters(auto_filter):
    filters = []
    for column in auto_filter.filterColumn if auto_filter.ref else []:
        ticked, custom = column.filters, column.customFilters
        conditions = [("equal", str(value)) for value in (ticked.filter if ticked else [])]
        for each in custom.customFilter if custom else []:
            conditions.append((each.operator or "equal", str(each.val)))
        if ticked or custom or column.top10 or column.dynamicFilter or column.colorFilter:
            filters.append(
                {
                    "cells": auto_filter.ref,
                    "column": (range_boundaries(auto_filter.ref)[0] or 1) + column.colId,
                    "conditions": conditions,
                    "needs_all": bool(custom and custom._and),
                }
            )
    return filters


def extras(sheet):
    # Of the formats, only those count that show another number than the cell holds, or none.
    disguised = {
        cell.column_letter
        for cell in sheet._cells.values()
        if cell.value is not None and ("%" in cell.number_format or cell.number_format == ";;;")
    }
    return [
        *(f"column {name} shows per cents or nothing" for name in sorted(disguised)),
        *["the sheet is hidden"] * (sheet.sheet_state != "visible"),
        *["the sheet is protected"] * bool(sheet.protection.sheet),
        *(f"column {name} is hidden" for name, c in sheet.column_dimensions.items() if c.hidden),
        *(f"{cells} is merged" for cells in sheet.merged_cells.ranges),
        *(f"{cell.coordinate} has a comment" for cell in sheet._cells.values() if cell.comment),
    ]


def plain(value):
    if isinstance(value, datetime) and value.time() == time():
        return {"date": value.date().isoformat()}
    return value if isinstance(value, str | int | float | None) else str(value)


def resolved(name, scope):
    """The range behind a name, if it is one of this workbook or sheet."""
    return scope.defined_names[name].value if name in scope.defined_names else name


def kind_of(chart):
    kind = chart.tagname.removesuffix("Chart").removesuffix("3D")
    return "column" if kind == "bar" and chart.barDir == "col" else kind


def describe_chart(chart):
    return {
        "kind": " and ".join(dict.fromkeys(map(kind_of, chart._charts))),
        "title": words(chart.title),
        "y_title": words(chart.y_axis.title) if hasattr(chart, "y_axis") else "",
        "has_x_axis": hasattr(chart, "x_axis") and not chart.x_axis.delete,
        "has_legend": bool(chart.legend),
        "stacked": getattr(chart, "grouping", None) in ("stacked", "percentStacked"),
        "series": [
            {
                "values": source(series.val or series.yVal),
                "categories": source(series.cat or series.xVal),
                "name": source(series.tx),
                "label": label(series.tx),
                "has_line": not (series.spPr and series.spPr.ln and series.spPr.ln.noFill),
            }
            for part in chart._charts
            for series in part.series
        ],
    }


def words(title):
    paragraphs = title.tx.rich.p if title and title.tx and title.tx.rich else []
    return " ".join("".join(run.t or "" for run in line.r) for line in paragraphs).strip()


def label(name):
    cache = name and name.strRef and name.strRef.strCache
    return (cache.pt[0].v if cache and cache.pt else name and name.v) or ""


def source(data):
    references = (getattr(data, kind, None) for kind in ("numRef", "strRef", "multiLvlStrRef"))
    return next((reference.f or "" for reference in references if reference), "")


def describe_pivot(pivot, book):
    names = [field.name for field in pivot.cache.cacheFields]
    origin = pivot.cache.cacheSource.worksheetSource
    return {
        "source": resolved(origin.name, book) if origin.name else f"{origin.sheet}!{origin.ref}",
        # A negative number stands for the list of data fields.
        "rows": [names[field.x] for field in pivot.rowFields if field.x >= 0],
        "columns": [names[field.x] for field in pivot.colFields if field.x >= 0],
        "data": [(field.subtotal, names[field.fld]) for field in pivot.dataFields],
        "cells": pivot.location.ref,
    }


def count(path, words):
    load(path)  # It refuses what is too large, or no workbook.
    with zipfile.ZipFile(path) as archive:
        content = b"\n".join([archive.comment, *map(archive.read, archive.infolist())])
    text = unescape(content.decode(errors="replace")).casefold()
    return {"counts": [text.count(word.casefold()) for word in words]}


def changed_copy(path, changes, scratch):
    """It keeps no results of formulas, so Calc has to work them all out again."""
    book = load(path)
    for title, spec in changes.items():
        sheet = book[title]
        columns = {cell.value: cell.column for cell in sheet[1]}
        names, *rows = spec["cells"]
        for row, values in enumerate(rows, 2):
            for name, value in zip(names, values, strict=True):
                entry = date.fromisoformat(value["date"]) if isinstance(value, dict) else value
                sheet.cell(row, columns[name]).value = entry
            sheet.row_dimensions[row].hidden = False
        book.move_sheet(sheet, -book.index(sheet))
    book.save(scratch / "copy.xlsx")
    return scratch / "copy.xlsx"


def convert(path, kind, scratch):
    # With a profile of its own, or it would hand the job to the Calc that is on the screen.
    profile = scratch / "profile"
    shutil.copytree(Path.home() / ".config/libreoffice/4/user", profile / "user")
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", kind]
    subprocess.run(
        ["soffice", *options, "--outdir", scratch / "out", path],
        env=os.environ | {"SAL_USE_VCLPLUGIN": "svp"},
        stdout=sys.stderr,
        timeout=CALC_SECONDS,
        check=True,
    )
    return scratch / "out" / f"{Path(path).stem}.{kind}"


class Fills(HTMLParser):
    """Finds the coloured cells of a page's first table."""

    def __init__(self):
        super().__init__()
        self.cells = []
        self.tables = self.row = self.column = 0

    def handle_starttag(self, tag, attributes):
        self.tables += tag == "table"
        if tag == "tr":
            self.row, self.column = self.row + 1, 0
        elif tag == "td" and self.tables == 1:
            self.column += 1
            if dict(attributes).get("bgcolor", "#FFFFFF") != "#FFFFFF":
                self.cells.append((self.row, self.column))


def inspect(job, path, scratch):
    if job == "saved":
        return describe(path)
    if job == "count":
        return count(path, json.load(sys.stdin))
    copy = changed_copy(path, json.load(sys.stdin)["sheets"], scratch)
    if job == "recalculated":
        return describe(convert(copy, "xlsx", scratch))
    fills = Fills()
    fills.feed(convert(copy, "html", scratch).read_text())
    return {"cells": fills.cells}


def main(job, path):
    with tempfile.TemporaryDirectory() as scratch:
        if job == "resave":
            shutil.copyfile(convert(path, "xlsx", Path(scratch)), path)
            return
        try:
            report = inspect(job, path, Path(scratch))
        except subprocess.CalledProcessError:
            raise  # Calc did not start, which says nothing about the workbook.
        except Exception as error:  # A damaged file makes openpyxl raise nearly anything.
            report = {"unreadable": f"{type(error).__name__}: {error}"}
    json.dump(report, sys.stdout)


main(*sys.argv[1:])
