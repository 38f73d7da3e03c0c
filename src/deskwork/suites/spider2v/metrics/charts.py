"""A sheet's charts and pivot tables, each under the name of the cells that it draws on.

As upstream, two that draw on the same cells count as one: the later.
"""

from collections.abc import Sequence
from typing import Any

from openpyxl.chart.data_source import NumVal
from openpyxl.descriptors.nested import NestedText
from openpyxl.utils import get_column_letter, range_boundaries

# Calc writes dates as text among a chart's cached numbers, for which openpyxl would drop the
# whole chart. No rule looks at those numbers.
NumVal.v = NestedText(name="v", allow_none=True, expected_type=str)


def charts(sheet: Any, properties: Sequence[str]) -> dict[str, dict[str, Any]]:
    found = {}
    for chart in sheet._charts:
        known = {
            # Bars and columns, stacked or not, are all `barChart`.
            "type": chart.tagname,
            "title": _first_run(chart.title),
            "legend": chart.legend.position if chart.legend else None,
        }
        series = "; ".join(
            f"{_reference(one.val or one.yVal)} by {_reference(one.cat or one.xVal)}"
            for one in chart.series
        )
        found[f"the one of {series}"] = {name: known[name] for name in properties}
    return found


def pivot_tables(sheet: Any, properties: Sequence[str]) -> dict[str, dict[str, Any]]:
    found = {}
    for pivot in sheet._pivots:
        items = [
            {(item.h, item.x) for item in field.items if item.x is not None}
            for field in pivot.pivotFields
        ]
        # Fields without items are dropped from both ends, so it is the same pivot table
        # whether it was made from the whole table or only from the columns that it needs.
        used = [index for index, field in enumerate(items) if field]
        start, stop = (used[0], used[-1] + 1) if used else (len(items), len(items))
        known = {
            "row_fields": tuple(field.x - start for field in pivot.rowFields),
            "col_fields": tuple(field.x - start for field in pivot.colFields),
            "data_fields": [(f.fld - start, f.subtotal, f.showDataAs) for f in pivot.dataFields],
            "filter": {
                "page fields": {field.fld for field in pivot.pageFields},
                "fields": items[start:stop],
            },
        }
        source = pivot.cache.cacheSource
        left, top, right, bottom = range_boundaries(source.worksheetSource.ref)
        first, last = left + start, right - (len(items) - stop)
        cells = f"{get_column_letter(first)}{top}:{get_column_letter(last)}{bottom}"
        key = f"the one of {source.type} {source.worksheetSource.sheet}!{cells}"
        found[key] = {name: known[name] for name in properties}
    return found


def _first_run(title: Any) -> str | None:
    try:
        text: str = title.tx.rich.p[0].r[0].t
    except (AttributeError, IndexError, TypeError):
        return None
    return text


def _reference(source: Any) -> str:
    for kind in ("numRef", "strRef", "multiLvlStrRef"):
        if reference := getattr(source, kind, None):
            return str(reference.f)
    return "nothing"
