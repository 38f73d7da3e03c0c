"""Apache Superset, signed in as its admin, over any database that the sandbox can reach.

    superset.start(desk)
    database = superset.add_database(desk, "Shop", superset.duckdb_address("shop/shop.duckdb"))
    orders = superset.add_dataset(desk, database, "orders")
    chart = superset.add_chart(desk, orders, Chart("Sales", "bar", ["country"], ["SUM(total)"]))
    dashboard = superset.add_dashboard(desk, "Trading", [[chart]])
    superset.open_page(desk, f"/superset/dashboard/{dashboard}/", shows="Sales")

A checker then uses `Contents`, and `drawn` or `chart_data` for a chart's values.
"""

from deskwork.apps.superset.charts import Chart, add_chart, replace_chart
from deskwork.apps.superset.contents import Contents
from deskwork.apps.superset.dashboards import add_dashboard, set_filters, value_filter
from deskwork.apps.superset.datasets import (
    add_database,
    add_dataset,
    duckdb_address,
    set_column,
    set_metrics,
)
from deskwork.apps.superset.results import Result, chart_data, drawn, query, same_values
from deskwork.apps.superset.server import PORT, call, open_page, start

__all__ = [
    "PORT", "Chart", "Contents", "Result", "add_chart", "add_dashboard", "add_database",
    "add_dataset", "call", "chart_data", "drawn", "duckdb_address", "open_page", "query",
    "replace_chart", "same_values", "set_column", "set_filters", "set_metrics", "start",
    "value_filter",
]  # fmt: skip
