"""Saving charts, each with the settings that draw it and the query that the browser would send."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from deskwork.apps.superset.server import call
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

VIZ_TYPES = {
    "table": "table",
    "number": "big_number_total",
    "pie": "pie",
    "bar": "echarts_timeseries_bar",
    "line": "echarts_timeseries_line",
}

Json = dict[str, Any]

# Settings by which a chart draws other values than its query gives.
_TRANSFORMS = (
    "contributionMode",
    "rolling_type",
    "time_compare",
    "resample_rule",
    "forecastEnabled",
)


@dataclass(frozen=True)
class Chart:
    """Only a table's values are text on the screen. Pies, bars and lines are drawn on a canvas."""

    name: str
    kind: Literal["table", "number", "pie", "bar", "line"]
    # For bars and lines, the first is the x-axis and the rest make the series.
    columns: Sequence[str]
    # Names of saved metrics, such as "count", or SQL, such as "SUM(price)". The first sorts.
    metrics: Sequence[str]
    # Each is a column, an operator and a value: ("status", "NOT IN", ["lost"]).
    filters: Sequence[tuple[str, str, object]] = ()
    # The time grain of the first column, such as "P1M".
    grain: str | None = None
    limit: int = 1000
    # Further settings, under Superset's names, that change only how it looks.
    looks: Mapping[str, object] = field(default_factory=dict)


def add_chart(desk: Desk, dataset: int, chart: Chart) -> int:
    return int(call(desk, "chart/", saved_chart(dataset, chart))["id"])


def replace_chart(desk: Desk, chart_id: int, dataset: int, chart: Chart) -> None:
    call(desk, f"chart/{chart_id}", saved_chart(dataset, chart), "PUT")


def query_context(dataset: int, query: Mapping[str, object]) -> Json:
    return {"datasource": {"id": dataset, "type": "table"}, "queries": [query]}


def query_of(viz_type: str, settings: Json) -> Json:
    """The query that the browser makes of a saved table, pie, bar or line chart's settings."""
    if viz_type not in VIZ_TYPES.values() or settings.get("query_mode") == "raw":
        raise UnreadableError(f"it is a chart of the type {viz_type}, or one of raw records")
    if used := [key for key in _TRANSFORMS if settings.get(key) not in (None, False, "None", [])]:
        raise UnreadableError(f"the chart transforms its values by {used[0]}")
    if settings.get("stack") == "Expand":
        raise UnreadableError("the chart draws each stack as shares of a whole")
    series = _listed(settings.get("groupby"))
    has_one = viz_type in (VIZ_TYPES["pie"], VIZ_TYPES["number"])
    metrics = _listed(settings.get("metric" if has_one else "metrics"))
    sorter = _listed(settings.get("timeseries_limit_metric"))
    ascending = not settings.get("order_desc", True)
    filters = _listed(settings.get("adhoc_filters"))
    free = [one for one in filters if one["expressionType"] == "SQL"]
    query: Json = {
        "columns": series,
        "metrics": metrics,
        "filters": [
            {"col": one["subject"], "op": one["operator"], "val": one.get("comparator")}
            for one in filters
            # The browser drops a simple filter in any other clause.
            if one not in free and one["clause"] == "WHERE"
        ],
        "extras": {
            clause.lower(): " AND ".join(
                f"({one['sqlExpression']}\n)" for one in free if one["clause"] == clause
            )
            for clause in ("WHERE", "HAVING")
        },
        "time_range": settings.get("time_range"),
        # Unless a table is told what to sort by, it has the largest first.
        "orderby": [[(sorter or metrics)[0], ascending and bool(sorter or viz_type != "table")]],
        "row_limit": int(settings.get("row_limit") or 0),
    }
    if viz_type in (VIZ_TYPES["bar"], VIZ_TYPES["line"]):
        x = settings["x_axis"]
        axis = {"columnType": "BASE_AXIS", "timeGrain": settings.get("time_grain_sqla", "P1D")}
        query["columns"] = [(_sql(x) if isinstance(x, str) else x) | axis, *series]
        query |= {"series_columns": series, "series_limit": int(settings.get("limit") or 0)}
    return query


def is_per_cent(number_format: object) -> bool:
    """Whether a D3 format, such as ".0%", shows a hundred times the value."""
    return isinstance(number_format, str) and number_format.strip().endswith(("%", "p"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def saved_chart(dataset: int, chart: Chart) -> Json:
    return {
        "slice_name": chart.name,
        "viz_type": VIZ_TYPES[chart.kind],
        "datasource_id": dataset,
        "datasource_type": "table",
        "params": json.dumps({"datasource": f"{dataset}__table", **_settings(chart)}),
        "query_context": json.dumps(query_context(dataset, _query(chart))),
    }


def _settings(chart: Chart) -> Json:
    columns, metrics = list(chart.columns), list(map(_metric, chart.metrics))
    simple = {"expressionType": "SIMPLE", "clause": "WHERE"}
    settings: Json = {
        "viz_type": VIZ_TYPES[chart.kind],
        "row_limit": chart.limit,
        "time_grain_sqla": chart.grain,
        "adhoc_filters": [
            simple | {"subject": column, "operator": operator, "comparator": value}
            for column, operator, value in chart.filters
        ],
    }
    if chart.kind in ("bar", "line"):
        settings |= {"x_axis": columns[0], "groupby": columns[1:], "metrics": metrics}
    elif chart.kind == "table":
        settings |= {"query_mode": "aggregate", "groupby": columns, "metrics": metrics}
        settings |= {"order_desc": True}
        if chart.grain:
            settings["temporal_columns_lookup"] = {columns[0]: True}
    else:
        settings |= {"groupby": columns, "metric": metrics[0]}
    return settings | dict(chart.looks)


def _query(chart: Chart) -> Json:
    metrics = list(map(_metric, chart.metrics))
    columns: list[str | Json] = list(chart.columns)
    if chart.grain:
        axis = {"columnType": "BASE_AXIS", "timeGrain": chart.grain}
        columns[0] = _sql(chart.columns[0]) | axis
    query: Json = {
        "columns": columns,
        "metrics": metrics,
        "filters": [dict(zip(("col", "op", "val"), part, strict=True)) for part in chart.filters],
        "orderby": [[metrics[0], False]],
        "row_limit": chart.limit,
    }
    if chart.kind in ("bar", "line") and len(columns) > 1:
        pivot = {
            "index": chart.columns[:1],
            "columns": chart.columns[1:],
            "aggregates": {metric: {"operator": "mean"} for metric in chart.metrics},
        }
        query["post_processing"] = [
            {"operation": "pivot", "options": pivot},
            {"operation": "flatten"},
        ]
    return query


def _metric(text: str) -> str | Json:
    return text if re.fullmatch(r"\w+", text) else _sql(text)


def _sql(text: str) -> Json:
    return {"expressionType": "SQL", "sqlExpression": text, "label": text}
