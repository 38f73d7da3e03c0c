"""Saving dashboards and their filters, and reading them back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from deskwork.apps.superset.charts import Json
from deskwork.apps.superset.contents import Item
from deskwork.apps.superset.server import call
from deskwork.core.desk import Desk

_GRID_COLUMNS = 12
_CHART_HEIGHT = 50
# How many of the charts that a layout lacks Superset puts in each row at its end.
_UNPLACED_IN_A_ROW = 3
# These keys of a layout hold its version and the dashboard's title.
_NO_PARTS = ("DASHBOARD_VERSION_KEY", "HEADER_ID")
_PLAIN = ("ROOT", "GRID", "ROW", "COLUMN", "CHART")
_LIMITS = ("adhoc_filters", "time_range", "defaultToFirstItem", "inverseSelection")


def add_dashboard(
    desk: Desk,
    title: str,
    rows: Sequence[Sequence[int]],
    *,
    filters: Sequence[Json] = (),
    published: bool = True,
) -> int:
    """Lay out rows of charts, given by id. Its page is /superset/dashboard/ID/."""
    made = call(desk, "dashboard/", {"dashboard_title": title, "published": published})
    # Only an update links the charts in a layout to their dashboard.
    metadata = {"positions": layout_of(rows), "native_filter_configuration": list(filters)}
    call(desk, f"dashboard/{made['id']}", {"json_metadata": json.dumps(metadata)}, "PUT")
    return int(made["id"])


def set_filters(desk: Desk, dashboard: int, filters: Sequence[Json]) -> None:
    metadata = {"native_filter_configuration": list(filters)}
    call(desk, f"dashboard/{dashboard}", {"json_metadata": json.dumps(metadata)}, "PUT")


def value_filter(
    name: str, dataset: int, column: str, default: Sequence[str] = (), spared: Sequence[int] = ()
) -> Json:
    """A filter that picks values of a column, for every chart but the `spared` ones."""
    chosen = {
        "extraFormData": {"filters": [{"col": column, "op": "IN", "val": list(default)}]},
        "filterState": {"value": list(default), "label": ", ".join(default)},
    }
    return {
        "id": f"NATIVE_FILTER-{column}",
        "type": "NATIVE_FILTER",
        "filterType": "filter_select",
        "name": name,
        "targets": [{"datasetId": dataset, "column": {"name": column}}],
        "controlValues": {"multiSelect": True},
        "defaultDataMask": chosen if default else {"extraFormData": {}, "filterState": {}},
        "cascadeParentIds": [],
        "scope": {"rootPath": ["ROOT_ID"], "excluded": list(spared)},
    }


def chart_rows(dashboard: Item, below: str = "ROOT_ID") -> list[list[str]]:
    """The names of the charts that stand side by side, row by row from the top."""
    layout = dashboard.details["layout"]
    names = {number: name for name, number in dashboard.details["charts"].items()}

    def rows(key: str) -> list[list[str]]:
        part = layout.get(key, {})
        if part.get("type") == "CHART":
            return [[names.get(part["meta"].get("chartId"), "a deleted chart")]]
        inner = [row for child in part.get("children", ()) for row in rows(child)]
        if inner and part["type"] == "ROW":
            return [[name for row in inner for name in row]]
        return inner

    return rows(below)


def shown_rows(dashboard: Item) -> list[list[str]]:
    """As `chart_rows`, but it parts the charts in a column, and has those that the layout lacks."""
    layout, charts = dashboard.details["layout"], dashboard.details["charts"]

    def rows(key: str) -> list[list[str]]:
        part = layout.get(key, {})
        if part.get("type") == "CHART":
            return chart_rows(dashboard, key)
        inner = [rows(child) for child in part.get("children", ())]
        if part.get("type") == "ROW":
            levels = zip_longest(*inner, fillvalue=[])
            return [[name for row in level for name in row] for level in levels]
        return [row for each in inner for row in each]

    placed = rows("ROOT_ID")
    rest = [name for name in charts if not any(name in row for row in placed)]
    starts = range(0, len(rest), _UNPLACED_IN_A_ROW)
    return placed + [rest[start : start + _UNPLACED_IN_A_ROW] for start in starts]


def extras(dashboard: Item) -> list[str]:
    """What it has besides its charts, under their own titles, in rows and columns."""
    details = dashboard.details
    found = [key for key in ("filters", "controls", "css") if details[key]]
    for key, part in details["layout"].items():
        if key in _NO_PARTS:
            continue
        if part["type"] not in _PLAIN:
            found.append(part["type"])
        meta = part.get("meta") or {}
        title = meta.get("sliceNameOverride")
        if title and details["charts"].get(title.strip()) != meta.get("chartId"):
            found.append(f"the title {title}")
    return found


@dataclass(frozen=True)
class ValueFilter:
    name: str
    # None for a filter of another type.
    column: str | None
    # The conditions that it puts on charts when the dashboard opens.
    default: list[Json]
    # The names of the filters that it depends on, and of the charts that it reaches.
    parents: list[str]
    charts: set[str]
    dataset: int | None = None
    # The values that it shows as chosen when the dashboard opens.
    chosen: Sequence[object] = ()
    # The settings in use that narrow what it offers, or make or invert the viewer's choice.
    limits: Sequence[str] = ()
    is_required: bool = False


def value_filters(dashboard: Item) -> list[ValueFilter]:
    """A dashboard's filters, in the order of their names."""
    saved = [one for one in dashboard.details["filters"] if one.get("type") != "DIVIDER"]
    names = {one.get("id"): one.get("name", "").strip() for one in saved}
    ids, layout = dashboard.details["charts"], dashboard.details["layout"]

    def read(one: Json) -> ValueFilter:
        targets = one.get("targets") if one.get("filterType") == "filter_select" else None
        mask, controls = one.get("defaultDataMask") or {}, one.get("controlValues") or {}
        default = mask.get("extraFormData") or {}
        scope = one.get("scope") or {}
        # A scope reaches what is below its roots, so a chart as a root is not reached.
        tops = [
            child
            for root in scope.get("rootPath", ())
            for child in layout.get(root, {}).get("children", ())
        ]
        rows = [row for top in tops for row in chart_rows(dashboard, top)]
        return ValueFilter(
            names[one.get("id")],
            targets[0].get("column", {}).get("name") if targets else None,
            default.get("filters") or [],
            [names[parent] for parent in one.get("cascadeParentIds") or () if parent in names],
            {
                name
                for row in rows
                for name in row
                if ids.get(name) not in scope.get("excluded", ())
            },
            targets[0].get("datasetId") if targets else None,
            (mask.get("filterState") or {}).get("value") or [],
            [
                key
                for key in _LIMITS
                if (one | controls).get(key) not in (None, False, [], "No filter")
            ],
            bool(controls.get("enableEmptyFilter")),
        )

    return sorted(map(read, saved), key=lambda one: one.name)


def layout_of(rows: Sequence[Sequence[int]]) -> Json:
    layout: Json = {"DASHBOARD_VERSION_KEY": "v2"}

    def place(key: str, parents: list[str], **meta: Any) -> list[str]:
        kind = key.replace("_", "-").partition("-")[0]
        layout[key] = {"id": key, "type": kind, "parents": parents, "children": [], "meta": meta}
        if parents:
            layout[parents[-1]]["children"].append(key)
        return [*parents, key]

    grid = place("GRID_ID", place("ROOT_ID", []))
    for number, charts in enumerate(rows):
        row = place(f"ROW-{number}", grid, background="BACKGROUND_TRANSPARENT")
        width = _GRID_COLUMNS // len(charts)
        for chart in charts:
            place(f"CHART-{chart}", row, chartId=chart, width=width, height=_CHART_HEIGHT)
    return layout
