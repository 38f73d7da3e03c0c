"""Copies the depots' stock levels from MariaDB into the warehouse."""

import dlt
from dlt.sources.sql_database import sql_table

stock = sql_table(table="stock")
stock.apply_hints(write_disposition="replace")

pipeline = dlt.pipeline(
    "stock_levels",
    destination=dlt.destinations.duckdb("warehouse.duckdb"),
    dataset_name="depots",
)
print(pipeline.run(stock))
