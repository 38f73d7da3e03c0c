"""Copies invoices from the billing service into the warehouse."""

import dlt
from dlt.sources.rest_api import rest_api_source

client = {
    "base_url": "http://localhost:$port/v2/",
    "headers": {"$header": dlt.secrets["billing.key"]},
    "paginator": "single_page",
}
invoices = {
    "name": "invoices",
    "write_disposition": "replace",
    "endpoint": {
        "path": "invoices",
        "data_selector": "$records",
    },
}

pipeline = dlt.pipeline(
    "billing_api",
    destination=dlt.destinations.duckdb("warehouse.duckdb"),
    dataset_name="billing",
)
print(pipeline.run(rest_api_source({"client": client, "resources": [invoices]})))
