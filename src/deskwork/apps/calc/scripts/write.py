"""Runs in the sandbox: write the workbook that standard input describes."""

import json
import sys
from datetime import date
from pathlib import Path

from openpyxl import Workbook
from openpyxl.chart import BarChart, LineChart, PieChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.formatting.rule import FormulaRule
from openpyxl.pivot import cache, table
from openpyxl.styles import DEFAULT_FONT, Font, PatternFill
from openpyxl.utils import range_boundaries
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.filters import CustomFilter, CustomFilters, FilterColumn

CHARTS = {"column": BarChart, "line": LineChart, "pie": PieChart}
MAX_WIDTH = 45


def fill(sheet, spec):
    for row, values in enumerate(spec["cells"], 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column)
            cell.value = date.fromisoformat(value["date"]) if isinstance(value, dict) else value
            if isinstance(value, str):
                cell.data_type = "s"  # Even if it begins with "=".
    for cells in sheet.iter_cols():
        cells[0].font = Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True)
        longest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(max(longest + 4, 11), MAX_WIDTH)
    for address, formula in spec["formulas"].items():
        sheet[address] = formula
    for address, colour in spec["backgrounds"].items():
        sheet[address].fill = PatternFill("solid", fgColor=colour)
    for address, number_format in spec["number_formats"].items():
        sheet[address].number_format = number_format
    for row in spec["hidden_rows"]:
        sheet.row_dimensions[row].hidden = True
    sheet.sheet_properties.filterMode = spec["filtered"]
    for each in spec["filters"]:
        sheet.auto_filter.ref = each["cells"]
        tests = CustomFilters(each["needs_all"], [CustomFilter(*c) for c in each["conditions"]])
        place = each["column"] - range_boundaries(each["cells"])[0]
        sheet.auto_filter.filterColumn.append(FilterColumn(place, customFilters=tests))
    for rule in spec["validations"]:
        alert = {"showErrorMessage": rule["refuses"], "error": rule["message"]}
        alert["showDropDown"] = not rule["offers"]
        sheet.add_data_validation(
            DataValidation(rule["kind"], rule["formula"], sqref=rule["cells"], **alert)
        )
    for rule in spec["highlights"]:
        background = PatternFill(bgColor=rule["colour"])
        look = {"font": Font(b=True)} if rule["is_bold"] else {"fill": background}
        sheet.conditional_formatting.add(rule["cells"], FormulaRule([rule["formula"]], **look))


def make_chart(spec):
    chart = CHARTS[spec["kind"]]()
    chart.title = spec["title"] or None
    if spec["y_title"]:
        chart.y_axis.title = spec["y_title"]
    if not spec["has_x_axis"]:
        chart.x_axis.delete = True
    if not spec["has_legend"]:
        chart.legend = None
    if spec["is_tiny"]:
        chart.width = chart.height = 0.1
    if spec["stacked"]:
        chart.grouping = "stacked"
    for number, series in enumerate(spec["series"]):
        name, label, categories = series["name"], series["label"], series["categories"]
        chart.series.append(
            Series(
                idx=number,
                order=number,
                tx=SeriesLabel(StrRef(name)) if name else SeriesLabel(v=label) if label else None,
                cat=AxDataSource(strRef=StrRef(categories)) if categories else None,
                val=NumDataSource(NumRef(series["values"])),
            )
        )
        chart.series[-1].spPr.ln.noFill = not series["has_line"]
        if hasattr(chart, "y_axis"):
            chart.y_axis.scaling.min, chart.y_axis.scaling.max = series["lowest"], series["highest"]
    return chart


def make_pivot(book, spec, number):
    title, _, cells = spec["source"].rpartition("!")
    names = [cell.value for cell in book[title][cells][0]]
    axes = dict.fromkeys(spec["rows"], "axisRow") | dict.fromkeys(spec["columns"], "axisCol")
    summed = [name for _, name in spec["data"]]
    pivot = table.TableDefinition(
        name=f"Pivot{number}",
        cacheId=number,
        dataCaption="Values",
        location=table.Location(spec["cells"], firstHeaderRow=1, firstDataRow=1, firstDataCol=1),
        pivotFields=[table.PivotField(axis=axes.get(n), dataField=n in summed) for n in names],
        rowFields=[table.RowColField(names.index(name)) for name in spec["rows"]],
        colFields=[table.RowColField(names.index(name)) for name in spec["columns"]],
        dataFields=[
            table.DataField(fld=names.index(name), subtotal=function)
            for function, name in spec["data"]
        ],
    )
    pivot.cache = cache.CacheDefinition(
        refreshOnLoad=True,
        cacheSource=cache.CacheSource(
            "worksheet", worksheetSource=cache.WorksheetSource(ref=cells, sheet=title)
        ),
        cacheFields=[cache.CacheField(name=n, sharedItems=cache.SharedItems()) for n in names],
    )
    return pivot


def main(path):
    specs = json.load(sys.stdin)["sheets"]
    # What stands in for Calibri depends on the host, and with it the size of every cell.
    DEFAULT_FONT.name, DEFAULT_FONT.scheme = "Liberation Sans", None
    book = Workbook()
    book.remove(book.active)
    for title, spec in specs.items():
        fill(book.create_sheet(title), spec)
    pivots = 0
    for title, spec in specs.items():
        for chart in spec["charts"]:
            book[title].add_chart(make_chart(chart), "H2")
        for pivot in spec["pivots"]:
            pivots += 1
            book[title].add_pivot(make_pivot(book, pivot, pivots))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    book.save(path)


main(*sys.argv[1:])
