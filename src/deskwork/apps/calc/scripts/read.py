"""Runs in the sandbox: describe a saved workbook, or what Calc makes of a changed copy of it."""

import json
import os
import re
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

from openpyxl import Workbook, load_workbook
from openpyxl.chart.axis import DateAxis, NumericAxis, TextAxis
from openpyxl.descriptors.nested import NestedString
from openpyxl.drawing.line import LineProperties
from openpyxl.utils import range_boundaries

MAX_CELLS = 200_000
MAX_UNPACKED_BYTES = 30 << 20
MAX_MEMORY = 512 << 20
CALC_SECONDS = 90
# Of 255, in red, green or blue.
LEAST_CONTRAST = 32
# A whole cell's colour shows at far less than a letter's: pale grey, F5F5F5, is a usual fill.
LEAST_FILL_CONTRAST = 5
# Of 100,000, for a chart's line.
LEAST_OPACITY = 5000
# 2 cm, in the file's units.
LEAST_CHART_SIDE = 720_000
# As `write.py` leaves a cell, as Calc saves that typeface, and as openpyxl makes a new cell.
PLAIN_TYPEFACES = (None, "Liberation Sans", "Arial", "Calibri")
SHAPE = re.compile(r"<(?:\w+:)?(?:sp|pic|cxnSp)[\s>]")
FORMULA = re.compile(r"<(?:\w+:)?(?:f|formula\d?|definedName)\b[^<>]*>([^<]*)")
# In a number format: quoted text, a padding character, and a colour, condition or currency.
DECORATION = re.compile(r'"[^"]*"|[_*].|\[[^]]*]')

# openpyxl would read "none", which hides an axis's labels, as if nothing had been set.
for axis in (DateAxis, NumericAxis, TextAxis):
    axis.tickLblPos = NestedString("tickLblPos", allow_none=True)


def read_line(node, read=LineProperties.from_tree):
    """openpyxl drops a colour's opacity, so it would take a transparent line for a drawn one."""
    line, alpha = read(node), node.find("{*}solidFill/*/{*}alpha")
    opacity = "" if alpha is None else alpha.get("val", "")
    if opacity.isdecimal() and int(opacity) < LEAST_OPACITY:
        line.noFill, line.solidFill = True, None
    return line


LineProperties.from_tree = staticmethod(read_line)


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
    return {"sheets": sheets, "extras": book_extras(path, entered)}


def book_extras(path, book):
    with zipfile.ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if re.fullmatch(r"xl/.*\.xml", name)]
        xml = {name: archive.read(name).decode(errors="replace") for name in parts}
    has_shapes = any(SHAPE.search(text) for name, text in xml.items() if "/drawings/" in name)
    formulas = " ".join(found for text in xml.values() for found in FORMULA.findall(text))
    used = {*re.findall(r"[\w.]+", formulas.casefold())}
    # Calc saves a pivot table's source as a range, even if it was given by name.
    sources = {describe_pivot(p, book)["source"] for s in book.worksheets for p in s._pivots}
    idle = [
        name
        for scope in (book, *book.worksheets)
        for name, defined in scope.defined_names.items()
        if not name.startswith("_xl")
        and name.casefold() not in used
        and not {defined.value, re.sub("[$']", "", defined.value or "")} & sources
    ]
    settings, lock = book.calculation, book.security
    is_manual = bool(settings and settings.calcMode == "manual")
    return [
        *["there is a picture or a shape"] * has_shapes,
        *(f"the name {name} is defined, and not used" for name in idle),
        *["formulas are worked out only on request"] * is_manual,
        *["the workbook is protected"] * bool(lock and lock.lockStructure),
    ]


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
        "hidden_rows": [
            n
            for n, row in sheet.row_dimensions.items()
            if (row.hidden or 0 < (row.height or 0) < 3) and n <= height
        ],
        "filtered": bool(sheet.sheet_properties.filterMode or filters),
        "filters": filters,
        "conditional_formats": [str(rules.sqref) for rules in sheet.conditional_formatting],
        "rule_kinds": [rule.type for each in sheet.conditional_formatting for rule in each.rules],
        "extras": extras(sheet),
        "formats": {c.coordinate: said for c in sheet._cells.values() if (said := formats(c))},
        "number_formats": {
            cell.coordinate: cell.number_format
            for cell in sheet._cells.values()
            if cell.value is not None and not cell.is_date and cell.number_format != "General"
        },
        "charts": [describe_chart(c) | {"is_tiny": is_tiny(c.anchor)} for c in sheet._charts],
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
    disguised = {cell.column_letter for cell in sheet._cells.values() if is_disguised(cell)}
    columns = sheet.column_dimensions.items()
    return [
        *(f"column {name} does not show what it holds" for name in sorted(disguised)),
        *["the sheet is hidden"] * (sheet.sheet_state != "visible"),
        *["the sheet is protected"] * bool(sheet.protection.sheet),
        *(f"column {name} is hidden" for name, c in columns if c.hidden or 0 < c.width < 1),
        *(f"{cells} is merged" for cells in sheet.merged_cells.ranges),
        *(f"{cell.coordinate} has a comment" for cell in sheet._cells.values() if cell.comment),
        *(f"{cell.coordinate} has a link" for cell in sheet._cells.values() if cell.hyperlink),
    ]


def is_disguised(cell):
    """Whether its format shows another value than it holds, or none."""
    if cell.value is None or isinstance(cell.value, bool):
        return False
    if is_faint(cell):
        return True
    # For positive numbers, negative ones, zero and text.
    sections = cell.number_format.split(";")
    if cell.data_type == "s":
        return len(sections) > 3 and "@" not in sections[3]
    if cell.is_date:
        return False
    is_negative = cell.data_type == "n" and cell.value < 0 and len(sections) > 1
    if is_negative and not re.search(r"(?i)[-(]|\[red]", re.sub(r"\[\$.*?]", "", sections[1])):
        return True
    digits = DECORATION.sub("", sections[is_negative])
    is_scaled = re.search("%|[0#],(?![0#])", digits)
    return bool(is_scaled or not re.search("(?i)[0#?@]|general", digits))


def formats(cell):
    """How it differs from a cell as `write.py` leaves it. A header need not be bold."""
    sides = cell.border.left, cell.border.right, cell.border.top, cell.border.bottom
    found = {
        "a background": getattr(cell.fill, "patternType", "gradient"),
        "a border": any(side and side.style for side in sides),
    }
    if cell.value is not None:
        font, shown = cell.font, cell.number_format.replace("\\", "").lower()
        found |= {
            "emphasis": (font.b and cell.row > 1) or font.i or font.u or font.strike,
            "coloured text": rgb(cell.font.color) != "000000",
            "another typeface": font.name not in PLAIN_TYPEFACES,
            "an alignment": cell.alignment.horizontal not in (None, "general"),
            "turned text": cell.alignment.textRotation,
            "another size": not 10 <= (font.sz or 11) <= 11,
            "a number format": cell.data_type in "nd" and shown not in ("general", "yyyy-mm-dd"),
        }
    return ", ".join(name for name, is_so in found.items() if is_so)


def is_faint(cell):
    """Whether its text cannot be told from its background. Automatic ink suits any."""
    colour, pattern = cell.font.color, getattr(cell.fill, "patternType", None)
    if colour is None or colour.type == "auto" or pattern not in (None, "solid"):
        return False
    ink, paper = rgb(colour), rgb(cell.fill.fgColor) if pattern else "FFFFFF"
    if len(ink + paper) < 12:  # One is known only by its number in a theme or a palette.
        return bool(pattern) and colour == cell.fill.fgColor
    if pattern and (colour.tint or cell.fill.fgColor.tint):
        return colour == cell.fill.fgColor
    channels = zip(bytes.fromhex(ink), bytes.fromhex(paper), strict=True)
    return all(abs(one - other) < LEAST_CONTRAST for one, other in channels)


def rgb(colour):
    if colour is None or colour.type == "auto":
        return "000000"
    black = [("theme", 1), ("indexed", 0), ("indexed", 8), ("indexed", 64)]
    white = [("theme", 0), ("indexed", 1), ("indexed", 9)]
    known = dict.fromkeys(black, "000000") | dict.fromkeys(white, "FFFFFF")
    return known.get((colour.type, colour.value), str(colour.value)[-6:].upper())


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


def is_labelled(axis):
    return not axis.delete and axis.tickLblPos != "none"


def is_tiny(anchor):
    """Where its corners are given by cells, only a side that lies within one is measured."""
    if not hasattr(anchor, "to"):
        return min(anchor.ext.cx, anchor.ext.cy) < LEAST_CHART_SIDE
    start, end = anchor._from, anchor.to
    is_narrow = start.col == end.col and end.colOff - start.colOff < LEAST_CHART_SIDE
    return is_narrow or (start.row == end.row and end.rowOff - start.rowOff < LEAST_CHART_SIDE)


def describe_chart(chart):
    trends = ["trend line" for part in chart._charts for each in part.series if each.trendline]
    return {
        "kind": " and ".join(dict.fromkeys([*map(kind_of, chart._charts), *trends])),
        "title": words(chart.title),
        "y_title": words(chart.y_axis.title) if hasattr(chart, "y_axis") else "",
        "has_x_axis": hasattr(chart, "x_axis") and is_labelled(chart.x_axis),
        "has_legend": bool(chart.legend) and not any(e.delete for e in chart.legend.legendEntry),
        "stacked": getattr(chart, "grouping", None) in ("stacked", "percentStacked"),
        "series": [
            {
                "values": source(series.val or series.yVal),
                "categories": source(series.cat or series.xVal),
                "name": source(series.tx),
                "label": label(series.tx),
                "has_line": not (series.spPr and series.spPr.ln and series.spPr.ln.noFill),
                "lowest": part.y_axis.scaling.min if hasattr(part, "y_axis") else None,
                "highest": part.y_axis.scaling.max if hasattr(part, "y_axis") else None,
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
    """Finds the coloured cells of a page's first table, and those that stand out otherwise."""

    def __init__(self):
        super().__init__()
        self.cells, self.styled = [], []
        self.tables = self.row = self.column = 0

    def handle_starttag(self, tag, attributes):
        self.tables += tag == "table"
        if tag == "tr":
            self.row, self.column = self.row + 1, 0
        elif tag == "td" and self.tables == 1:
            self.column += 1
            fill = bytes.fromhex(dict(attributes).get("bgcolor", "#FFFFFF").removeprefix("#"))
            if 255 - min(fill) >= LEAST_FILL_CONTRAST:
                self.cells.append((self.row, self.column))
        if self.tables == 1 and is_styling(tag, dict(attributes)):
            self.styled.append((self.row, self.column))


def is_styling(tag, attributes):
    """Whether it gives a cell emphasis, coloured text or a border."""
    return (
        tag in ("b", "i", "u", "s")
        or (tag == "font" and attributes.get("color", "#000000") != "#000000")
        or (tag == "td" and "border" in attributes.get("style", ""))
    )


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
    return {"cells": fills.cells, "styled": fills.styled}


def main(job, path):
    with tempfile.TemporaryDirectory() as scratch:
        if job == "resave":
            shutil.copyfile(convert(path, "xlsx", Path(scratch)), path)
            return
        try:
            report = inspect(job, path, Path(scratch))
        except subprocess.CalledProcessError:
            # The workbook is to blame only if Calc can open an empty one.
            spare = Path(tempfile.mkdtemp(dir=scratch))
            Workbook().save(spare / "empty.xlsx")
            convert(spare / "empty.xlsx", "xlsx", spare)
            report = {"unreadable": "it makes Calc crash"}
        except Exception as error:  # A damaged file makes openpyxl raise nearly anything.
            report = {"unreadable": f"{type(error).__name__}: {error}"}
    json.dump(report, sys.stdout)


main(*sys.argv[1:])
