"""All that people save in Superset, as facts that can be compared with those of another time.

A fact's path is a thing, perhaps a part of it, and a column of Superset's own database:
"chart Sales/params", "dataset orders/metrics/revenue/expression" or "user ana/roles/4".
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

Tables = Mapping[str, Sequence[Mapping[str, Any]]]

# Each table of things, with what they are called and the column that names them.
_THINGS = {
    "dbs": ("database", "database_name"),
    "tables": ("dataset", "table_name"),
    "slices": ("chart", "slice_name"),
    "dashboards": ("dashboard", "dashboard_title"),
    "ab_role": ("role", "name"),
    "ab_user": ("user", "username"),
    "ab_group": ("group", "name"),
    "row_level_security_filters": ("rule", "name"),
    "saved_query": ("saved query", "label"),
    "annotation_layer": ("annotation layer", "name"),
    "css_templates": ("CSS template", "template_name"),
    "themes": ("theme", "theme_name"),
    "tag": ("tag", "name"),
}
# Each table of parts: their heading, their thing's table and the column for it, and their name.
_PARTS = {
    "table_columns": ("columns", "tables", "table_id", "column_name"),
    "sql_metrics": ("metrics", "tables", "table_id", "metric_name"),
    "sqlatable_user": ("owners", "tables", "table_id", "user_id"),
    "slice_user": ("owners", "slices", "slice_id", "user_id"),
    "dashboard_user": ("owners", "dashboards", "dashboard_id", "user_id"),
    "dashboard_roles": ("roles", "dashboards", "dashboard_id", "role_id"),
    "dashboard_slices": ("charts", "dashboards", "dashboard_id", "slice_id"),
    "ab_permission_view_role": ("permissions", "ab_role", "role_id", "permission_view_id"),
    "ab_user_role": ("roles", "ab_user", "user_id", "role_id"),
    "ab_user_group": ("groups", "ab_user", "user_id", "group_id"),
    "ab_group_role": ("roles", "ab_group", "group_id", "role_id"),
    "rls_filter_roles": ("roles", "row_level_security_filters", "rls_filter_id", "role_id"),
    "rls_filter_tables": ("datasets", "row_level_security_filters", "rls_filter_id", "table_id"),
    "embedded_dashboards": ("embedded", "dashboards", "dashboard_id", "dashboard_id"),
}
TABLES = (*_THINGS, *_PARTS)

# Superset's own bookkeeping. Queries' history, tabs, stars and logs are not read at all.
_BOOKKEEPING = {
    "created_on", "created_by_fk", "changed_on", "changed_by_fk", "last_saved_at",
    "last_saved_by_fk", "last_login", "login_count", "fail_login_count", "datasource_name", "perm",
    "schema_perm", "catalog_perm", "datetime_format",
}  # fmt: skip
# What a dashboard's page works out and saves by itself.
_WORKED_OUT = {
    "color_scheme_domain", "map_label_colors", "shared_label_colors", "chartsInScope",
    "tabsInScope", "sliceName", "uuid", "parents", "HEADER_ID",
}  # fmt: skip
# It also writes out the scope of each chart's cross-filter, which is one of these until it is set.
_EVERYWHERE = (None, "global", {"rootPath": ["ROOT_ID"]})
_JSON = {
    "params", "query_context", "extra", "position_json", "json_metadata", "default_filters",
    "currency",
}  # fmt: skip


def facts_in(tables: Tables) -> dict[str, object]:
    facts: dict[str, object] = {}
    paths: dict[tuple[str, int], str] = {}
    for table, (kind, column) in _THINGS.items():
        seen: Counter[str] = Counter()
        for row in sorted(tables[table], key=lambda row: row["id"]):
            path = f"{kind} {_name(row[column])}"
            seen[path] += 1
            # Charts and dashboards may share a name. The oldest keeps it.
            path += f" (number {seen[path]})" * (seen[path] > 1)
            paths[table, row["id"]] = path
            facts |= _columns(path, row)
    for table, (heading, things, link, column) in _PARTS.items():
        for row in tables[table]:
            if thing := paths.get((things, row[link])):
                # A dialog may save a part again as a new row.
                own = {key: value for key, value in row.items() if key not in ("id", "uuid")}
                facts |= _columns(f"{thing}/{heading}/{_name(row[column])}", own)
    return facts


def _name(value: object) -> str:
    return str(value).strip().replace("/", "\N{DIVISION SLASH}")


def _columns(path: str, row: Mapping[str, Any]) -> dict[str, object]:
    values = _plain({key: value for key, value in row.items() if key not in _BOOKKEEPING})
    if isinstance(values.get("json_metadata"), dict):
        values |= values.pop("json_metadata")
        # The filter bar is at the side until it is moved, and says so once it is moved back.
        if values.get("filter_bar_orientation") == "VERTICAL":
            del values["filter_bar_orientation"]
        charts = values.pop("chart_configuration", {})
        scoped = {chart: each.get("crossFilters", {}) for chart, each in charts.items()}
        scoped["all"] = values.pop("global_chart_configuration", {})
        for chart, each in scoped.items():
            if each.get("scope") not in _EVERYWHERE:
                values[f"cross-filters/{chart}"] = each["scope"]
    return {path: True} | {f"{path}/{key}": value for key, value in values.items()}


def _plain(value: Any, key: str = "") -> Any:
    """Dialogs write "", {} or false for what was never set, and order JSON in their own way."""
    if key in _JSON and isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    if key == "params":  # Many of a chart's switches are on until they are set to false.
        return value
    if isinstance(value, dict):
        if value.get("rootPath") == []:  # An empty scope is not one that was never set.
            return "nowhere"
        inner = {name: _plain(each, name) for name, each in value.items()}
        return {name: each for name, each in inner.items() if each and name not in _WORKED_OUT}
    return [_plain(each) for each in value] if isinstance(value, list) else value
