"""Runs in the sandbox: print the tables and views of a project's warehouse as JSON."""

import json
import shutil
import sys
import tempfile
import threading
from pathlib import Path

import duckdb

DATABASE = "warehouse.duckdb"
MAX_ROWS = 10_000
# A view can be made to run for ever.
QUERY_SECONDS = 10


def read(file: Path) -> dict[str, object]:
    # Views are the agent's, and must not get their rows from files.
    settings = {"enable_external_access": False, "memory_limit": "500MB"}
    with duckdb.connect(file, read_only=True, config=settings) as database:
        listing = "select table_schema, table_name, table_type from information_schema.tables"
        rows, views, types = {}, [], {}
        for schema, name, kind in database.execute(listing).fetchall():
            key = f"{schema}.{name}".lower()
            views += [key] * (kind == "VIEW")
            quoted = ".".join('"' + part.replace('"', '""') + '"' for part in (schema, name))
            alarm = threading.Timer(QUERY_SECONDS, database.interrupt)
            alarm.start()
            try:
                result = database.execute(f"from {quoted} limit {MAX_ROWS}")
                columns = [column[0].lower() for column in result.description]
                types[key] = {column[0].lower(): str(column[1]) for column in result.description}
                rows[key] = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
            except (duckdb.Error, OverflowError, ValueError):  # Python lacks some of SQL's values.
                rows[key] = []
            finally:
                alarm.cancel()
        listing = (
            "select lower(schema_name || '.' || view_name), sql from system.main.duckdb_views()"
        )
        definitions = dict(database.execute(f"{listing} where not internal").fetchall())
    return {"rows": rows, "views": views, "types": types, "definitions": definitions}


def read_copy(project: Path) -> dict[str, object]:
    """From a copy, because a shell that is left open on the database holds its lock."""
    if not (project / DATABASE).exists():
        return {"rows": {}, "views": []}
    with tempfile.TemporaryDirectory() as scratch:
        for name in (DATABASE, f"{DATABASE}.wal"):
            if (project / name).exists():
                shutil.copyfile(project / name, Path(scratch, name))
        return read(Path(scratch, DATABASE))


try:
    report = read_copy(Path(sys.argv[1]))
except (OSError, ValueError, MemoryError, duckdb.Error) as error:
    report = {"unreadable": str(error)}
json.dump(report, sys.stdout, default=str, skipkeys=True)
