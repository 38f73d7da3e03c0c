"""Runs in the sandbox, in a project: make raw tables of the CSV texts that it is sent by name."""

import json
import sys
import tempfile
from pathlib import Path

import duckdb

with duckdb.connect("warehouse.duckdb") as database, tempfile.TemporaryDirectory() as scratch:
    database.execute("create schema if not exists raw")
    for name, text in json.load(sys.stdin).items():
        file = Path(scratch, f"{name}.csv")
        file.write_text(text)
        database.execute(f"create or replace table raw.{name} as from read_csv(?)", [str(file)])
