"""dlt, on a project in ~/loader whose load.py fills a DuckDB file."""

import base64
import json
import zlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from deskwork.apps import mariadb
from deskwork.apps.dlt import packages
from deskwork.apps.projects import Contents, Files, Project, filled, filled_tree
from deskwork.apps.tables import Row
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

LOADER = Project("dlt", "loader")
SCRIPT = "load.py"
RUN = f"python {SCRIPT}"
# What dlt prints once it has loaded the data.
LOADED = "is LOADED"
# The warehouse is the agent's own file, so a goal can ask only for what a run leaves there.
RUN_MEANS = "It counts as run if the warehouse is as a run would leave it, with dlt's own records."

_OWN_COLUMNS = ("_dlt_id", "_dlt_load_id", "_dlt_valid_from", "_dlt_valid_to")
_VERSIONED = {"version", "engine_version", "version_hash"}
_OWN_TABLES = {
    "_dlt_loads": {"load_id", "schema_name", "status", "inserted_at", "schema_version_hash"},
    "_dlt_pipeline_state": {*_VERSIONED, "pipeline_name", "state", "created_at", *_OWN_COLUMNS},
    "_dlt_version": {*_VERSIONED, "inserted_at", "schema_name", "schema"},
}
_MAX_STATE_BYTES = 16 << 20
_HERE = Path(__file__).parent
# dlt's memory of past loads is in a hidden folder, which would not last from run to run.
_RUN_IN_TRIAL = ("env", "DLT_DATA_DIR=/home/user/dlt-state", *RUN.split())


def project(name: str, /, **values: object) -> dict[str, str]:
    return filled_tree(_HERE / "project" / name, values)


def snippet(name: str, /, **values: object) -> str:
    return filled(_HERE / "snippets" / name, values)


def secrets(database: str) -> dict[str, str]:
    """The file that leads dlt to a MariaDB database."""
    login = {"user": mariadb.READER, "password": mariadb.PASSWORD, "port": mariadb.PORT}
    return {".dlt/secrets.toml": snippet("secrets.toml", database=database, **login)}


def edit_and_run(files: Files, desk: Desk) -> None:
    """A way through a task with no screen."""
    LOADER.write(desk, files)
    desk.run(RUN, cwd=LOADER.folder)


def run_copy(desk: Desk, copy: Project) -> None:
    """Run a copy of the project, with a memory of past loads that is its own."""
    copy.attempt(desk, ["env", f"DLT_DATA_DIR={copy.folder}/.state", *RUN.split()])


def rerun(desk: Desk, swaps: Mapping[str, str]) -> Contents:
    """What a clean copy makes in one run, and two more with some patterns in it replaced."""
    with LOADER.trial(desk, network=True) as trial:
        LOADER.run(trial, _RUN_IN_TRIAL)
        LOADER.swap(trial, swaps)
        for _ in range(2):
            LOADER.run(trial, _RUN_IN_TRIAL)
        return LOADER.contents(trial)


def rehearse(
    desk: Desk,
    database: str,
    schema: str,
    states: Sequence[mariadb.Tables],
    *,
    must_work: bool = False,
    private: Collection[str] = (),
) -> Contents:
    """Point a copy of the project at a passing database, and run it on each state of that.

    With `must_work`, a run may neither fail nor change anything in MariaDB.
    No run may leave the `private` texts in the warehouse's file.
    """
    stand_in = "rehearsal"
    with LOADER.trial(desk, {database: stand_in}, network=True) as trial:
        try:
            for tables in states:
                mariadb.load(desk, stand_in, schema, tables)
                before = mariadb.Snapshot(desk)
                LOADER.run(trial, _RUN_IN_TRIAL, must_work=must_work)
                if must_work and not (source := before.unchanged(desk)).passed:
                    raise UnreadableError(f"running it again changes MariaDB: {source.found}")
                if private:
                    _require_absent(trial, private)
        finally:
            mariadb.sql(desk, f"drop database if exists {stand_in}")
        return LOADER.contents(trial)


def is_own(table: str, columns: Collection[str] = ()) -> bool:
    """Whether a table such as "hr._dlt_loads" is one in which dlt keeps its records."""
    own = _OWN_TABLES.get(table.partition(".")[2])
    return own is not None and own.issuperset(columns)  # Any table can be given such a name.


def catalog(desk: Desk) -> dict[str, str]:
    """The warehouse's names, comments and definitions, as a text for each kind of object."""
    script = (_HERE / "scripts" / "read_catalog.py").read_text()
    ran = desk.run(["/opt/dlt/bin/python", "-I", "-c", script, LOADER.folder], check=False)
    if ran.status:
        raise UnreadableError(f"the warehouse cannot be read: {ran.stderr.strip()[-300:]}")
    return dict(json.loads(ran.stdout))


def loaded(contents: Contents, table: str) -> list[Row]:
    """A table's rows without dlt's own columns, if dlt has recorded the loads that they name."""
    rows: list[Row] = [
        {k: v for k, v in row.items() if k not in _OWN_COLUMNS} for row in contents.table(table)
    ]
    loads = {str(load.get("load_id")) for load in _records(contents, "_dlt_loads")}
    named = {str(row["_dlt_load_id"]) for row in contents.rows[table] if "_dlt_load_id" in row}
    if not loads or named - loads:
        raise UnreadableError(f"dlt has recorded no load for rows of {table}")
    return rows


def loaded_here(desk: Desk, contents: Contents, table: str) -> list[Row]:
    """As `loaded`, for the agent's own warehouse, whose loads have left their files."""
    rows = loaded(contents, table)
    ids = [str(row["_dlt_id"]) for row in contents.rows[table] if "_dlt_id" in row]
    if len(set(ids)) < len(ids):
        raise UnreadableError(f"rows of {table} share an id, which dlt gives only once")
    if added := packages.strangers(desk, contents.rows[table]):
        raise UnreadableError(f"{len(added)} rows of {table} were not in the loads that they name")
    return rows


def require_run(held: Contents, copy: Contents, *tables: str) -> None:
    """The warehouse must bear the marks that the script has left on a clean copy's."""

    def own_columns(contents: Contents) -> set[tuple[str, str]]:
        return {(t, c) for t in tables for c in contents.types.get(t, {}) if c in _OWN_COLUMNS}

    # A script may take up a cursor only once it has a table, so the copy's first state counts.
    first = _records(copy, "_dlt_pipeline_state")[:1]
    if (
        dispositions(copy).isdisjoint(dispositions(held))
        or own_columns(copy) - own_columns(held)
        or _cursors(first) - _cursors(_records(held, "_dlt_pipeline_state"))
    ):
        raise UnreadableError(f"{SCRIPT} as it is now has never loaded the warehouse")


def dispositions(contents: Contents) -> set[str]:
    """The ways, such as "merge", in which dlt has recorded writing tables that are not its own."""
    try:
        return {
            table.get("write_disposition", "append")
            for version in _records(contents, "_dlt_version")
            for name, table in json.loads(str(version["schema"]))["tables"].items()
            if not name.startswith("_dlt")
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnreadableError(f"dlt's record of its schema cannot be read: {error!r}") from None


def unpacked(value: object) -> str:
    """A value as text, which is unpacked if it is packed as dlt stores a pipeline's state."""
    try:
        packed = base64.b64decode(str(value))
        return zlib.decompressobj().decompress(packed, _MAX_STATE_BYTES).decode() or str(value)
    except (ValueError, zlib.error):
        return str(value)


def _require_absent(trial: Desk, texts: Collection[str]) -> None:
    """What is dropped from a table stays in the file, where anyone can read it."""
    search = ["grep", "-aohF", "-f", "-", "warehouse.duckdb", "warehouse.duckdb.wal"]
    ran = trial.run(search, cwd=LOADER.folder, stdin="\n".join(texts), check=False)
    # A stray one or two could be scraps of the process's memory, and not a loaded column.
    if (count := len(set(ran.stdout.splitlines()))) > 2:
        raise UnreadableError(f"a run leaves {count} private values in the warehouse's file")


def _cursors(states: Sequence[Row]) -> set[str]:
    """The columns that these stored states follow from run to run."""
    try:
        texts = (zlib.decompress(base64.b64decode(str(each["state"]))) for each in states)
        return {
            column
            for text in texts
            for source in json.loads(text).get("sources", {}).values()
            for resource in source.get("resources", {}).values()
            for column in resource.get("incremental", {})
        }
    except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
        raise UnreadableError(f"dlt's record of its state cannot be read: {error!r}") from None


def _records(contents: Contents, table: str) -> list[Row]:
    """The rows of one of dlt's own tables, from every schema."""
    return [
        row for name, rows in contents.rows.items() if name.endswith(f".{table}") for row in rows
    ]
