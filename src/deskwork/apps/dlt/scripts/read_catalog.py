"""Runs in the sandbox: print the texts that a warehouse has outside its rows, such as comments."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

KINDS = ("schemas", "tables", "columns", "views", "indexes", "sequences", "types", "functions")

texts = {}
with tempfile.TemporaryDirectory() as scratch:
    # From a copy, because a shell that is left open on the database holds its lock.
    for name in ("warehouse.duckdb", "warehouse.duckdb.wal"):
        if (file := Path(sys.argv[1], name)).exists():
            shutil.copyfile(file, Path(scratch, name))
    with duckdb.connect(Path(scratch, "warehouse.duckdb")) as database:
        for kind in KINDS:
            listing = f"from system.main.duckdb_{kind}() where database_name = 'warehouse'"
            values = (value for row in database.execute(listing).fetchall() for value in row)
            # DuckDB's own ids and sizes could equal a private number by chance.
            texts[kind] = "\n".join(str(v) for v in values if isinstance(v, str | list))
json.dump(texts, sys.stdout)
