"""Telling a change to a pie, a bar chart or a table from the defaults that saving it writes out."""

from typing import Any

from deskwork.apps.superset.charts import Json

# The controls that start at something other than off, zero or empty.
_DEFAULTS: Json = {
    "color_scheme": "supersetColors", "comparison_type": "values", "date_format": "smart_date",
    "echart_options": "{}", "forecastInterval": 0.8, "forecastPeriods": 10, "innerRadius": 30,
    "label_type": "key", "labels_outside": True, "legendOrientation": "top", "legendType": "scroll",
    "number_format": "SMART_NUMBER", "only_total": True, "order_desc": True,
    "orientation": "vertical", "outerRadius": 70, "rich_tooltip": True, "showTooltipTotal": True,
    "show_empty_columns": True, "show_labels": True, "show_labels_threshold": 5,
    "show_legend": True, "sort_by_metric": True, "sort_series_type": "sum",
    "time_shift_color": True, "tooltipTimeFormat": "smart_date", "truncateXAxis": True,
    "truncate_metric": True, "xAxisLabelInterval": "auto", "x_axis_number_format": "~g",
    "x_axis_sort_asc": True, "x_axis_time_format": "smart_date", "y_axis_bounds": [None, None],
    "y_axis_format": "SMART_NUMBER", "y_axis_title_margin": 15, "y_axis_title_position": "Left",
    # Only tables have these.
    "allow_render_html": True, "color_pn": True, "comparison_color_scheme": "Green",
    "percent_metric_calculation": "row_limit", "server_page_length": 10, "show_cell_bars": True,
    "table_timestamp_format": "smart_date",
}  # fmt: skip
# Where the chart was opened and saved, and a grain, which does nothing to an axis of names.
_IDLE = (
    *("dashboardId", "dashboards", "slice_id", "url_params"),
    *("time_grain_sqla", "temporal_columns_lookup"),
)
_FILTER = ("clause", "subject", "operator", "comparator", "sqlExpression")
_ALL_TIME = ["TEMPORAL_RANGE", "No filter", None]


def altered(old: Json, new: Json) -> list[str]:
    """The settings that differ, of a chart whose axis is not a time."""
    return sorted(key for key in {*old, *new} if _value(old, key) != _value(new, key))


def _value(settings: Json, key: str) -> Any:
    # The other controls of a matrix do nothing until it is switched on.
    if key in _IDLE or (key.startswith("matrixify_") and key != "matrixify_enable"):
        return None
    value = _DEFAULTS.get(key) if settings.get(key) is None else settings[key]
    if key == "adhoc_filters":
        filters = [[one.get(part) for part in _FILTER] for one in value or ()]
        value = [one for one in filters if one[2:] != _ALL_TIME]
    return value or None
