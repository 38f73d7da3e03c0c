"""Runs in the sandbox: load a project's raw tables, read its warehouse, or rebuild a copy of it."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import duckdb

DATABASE = "warehouse.duckdb"
MAX_ROWS = 10_000
# A view can be made to run for ever.
QUERY_SECONDS = 10
BUILD_SECONDS = 90


def load(project: Path, tables: dict[str, str]) -> None:
    with duckdb.connect(project / DATABASE) as database, tempfile.TemporaryDirectory() as scratch:
        database.execute("create schema raw")
        for name, text in tables.items():
            file = Path(scratch, f"{name}.csv")
            file.write_text(text)
            database.execute(f"create table raw.{name} as from read_csv(?)", [str(file)])


def read(folder: Path) -> dict[str, object]:
    # Views are the agent's, and must not get their rows from files.
    settings = {"enable_external_access": False, "memory_limit": "500MB"}
    with duckdb.connect(folder / DATABASE, read_only=True, config=settings) as database:
        listing = "select table_schema, table_name, table_type from information_schema.tables"
        rows, views = {}, []
        for schema, name, kind in database.execute(listing).fetchall():
            key = f"{schema}.{name}".lower()
            views += [key] * (kind == "VIEW")
            quoted = ".".join('"' + part.replace('"', '""') + '"' for part in (schema, name))
            alarm = threading.Timer(QUERY_SECONDS, database.interrupt)
            alarm.start()
            try:
                result = database.execute(f"from {quoted} limit {MAX_ROWS}")
                columns = [column[0] for column in result.description]
                rows[key] = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
            except duckdb.Error:
                rows[key] = []
            finally:
                alarm.cancel()
    return {"rows": rows, "views": views}


def inspect(job: str, project: Path, models: str, tables: dict[str, str]) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        if job == "read":
            # From a copy, because a shell that is left open on the database holds its lock.
            shutil.copyfile(project / DATABASE, copy / DATABASE)
            if (log := project / f"{DATABASE}.wal").exists():
                shutil.copyfile(log, copy / log.name)
        else:
            made = shutil.ignore_patterns(f"{DATABASE}*", "target", "logs")
            shutil.copytree(project, copy, ignore=made, symlinks=True, dirs_exist_ok=True)
            load(copy, tables)
            build = ["dbt", "run", "--select", models]
            subprocess.run(build, cwd=copy, stdout=sys.stderr, timeout=BUILD_SECONDS, check=False)
        return read(copy)


def main(job: str, project: str, models: str) -> None:
    tables = json.load(sys.stdin)
    if job == "load":
        load(Path(project), tables)
        return
    try:
        report = inspect(job, Path(project), models, tables)
    except (OSError, duckdb.Error, subprocess.TimeoutExpired) as error:
        report = {"unreadable": str(error)}
    json.dump(report, sys.stdout, default=str, skipkeys=True)


main(*sys.argv[1:])
