"""Reads every stream of the connector in manifest.yaml into the warehouse."""

import json
from pathlib import Path

import airbyte

source = airbyte.get_source(
    "source-billing",
    source_manifest=Path("manifest.yaml"),
    config=json.loads(Path("config.json").read_text()),
    streams="*",
)
warehouse = airbyte.DuckDBCache(db_path="warehouse.duckdb", schema_name="billing")
source.read(warehouse, write_strategy="replace", force_full_refresh=True)
