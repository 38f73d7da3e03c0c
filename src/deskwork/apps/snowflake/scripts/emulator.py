"""Runs in the sandbox: fakesnow's server, on files, with a few more statements and routes."""

import hashlib
import json
import re
import shutil
import sys
import threading
from collections import Counter
from pathlib import Path

import fakesnow.copy_into
import fakesnow.cursor
import uvicorn
from fakesnow import info_schema
from fakesnow.cursor import FakeSnowflakeCursor
from fakesnow.server import query_request, routes, shared_fs
from fakesnow.transforms import SUCCESS_NOP, show, stage
from snowflake.connector import DictCursor, ProgrammingError
from sqlglot import exp
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

FOLDER = Path.home() / ".local/share/fakesnow"
MAX_ROWS = 10_000
# A view can be made to run for ever.
QUERY_SECONDS = 20
RECORDS = "_fs_global._fs_information_schema"
# A table, so that ROLLBACK takes a copy's record back too. Its name makes it read-only.
COPIES = "retail._fs_information_schema._fs_load_history_rows"
DROPPED_FROM = {"STAGE": f"{RECORDS}._fs_stages", "FILE FORMAT": f"{RECORDS}._fs_file_formats"}
TABLE = "concat_ws('.', database_name, schema_name, table_name)"
TABLES = "select database_name, schema_name, table_name from duckdb_tables()"
READING = (exp.Select, exp.Describe)
# fakesnow keeps the stages and file formats of a schema that is dropped.
IN_A_SCHEMA = (
    "database_name || '.' || schema_name in "
    "(select database_name || '.' || schema_name from duckdb_schemas())"
)
# Each lists objects of one kind: their names, and what they are.
CATALOG = {
    "schema": "select database_name || '.' || schema_name, '' from duckdb_schemas()",
    "table": f"select {TABLE}, list(concat_ws(' ', lower(column_name), data_type, is_nullable, "
    "column_default, comment) order by column_index) from duckdb_columns() "
    "where table_oid in (select table_oid from duckdb_tables()) group by all",
    "constraints": f"select {TABLE}, list_sort(list(constraint_text)) from duckdb_constraints() "
    "group by all",
    # fakesnow keeps a table's comment when the table is dropped.
    "comment": f"select {TABLE}, noted.comment from duckdb_tables() "
    f"join {RECORDS}._fs_tables_ext noted on (database_name, schema_name, table_name) = "
    "(ext_table_catalog, ext_table_schema, ext_table_name) where noted.comment not in ('', 'None')",
    # DuckDB's text has no length, so fakesnow notes it. Only one that is not the default counts.
    "lengths": f"select {TABLE}, list(lower(column_name) || ext_character_maximum_length "
    f"order by column_index) from duckdb_columns() join {RECORDS}._fs_columns_ext "
    "on (database_name, schema_name, table_name, column_name) = "
    "(ext_table_catalog, ext_table_schema, ext_table_name, ext_column_name) "
    "where data_type = 'VARCHAR' and ext_character_maximum_length <> 16777216 "
    "and table_oid in (select table_oid from duckdb_tables()) group by all",
    "view": "select concat_ws('.', database_name, schema_name, view_name), sql "
    "from duckdb_views() where not internal",
    # fakesnow keeps a temporary stage when its session ends.
    "stage": "select concat_ws('.', database_name, schema_name, name), type "
    f"from {RECORDS}._fs_stages where type not like '%TEMPORARY' and {IN_A_SCHEMA}",
    "format": "select concat_ws('.', database_name, schema_name, name), type || options "
    f"from {RECORDS}._fs_file_formats where {IN_A_SCHEMA}",
    # fakesnow makes one for an identity column, and keeps it when the table is dropped.
    "sequence": "select concat_ws('.', database_name, schema_name, sequence_name), '' "
    "from duckdb_sequences() where not starts_with(lower(sequence_name), '_fs_seq_')",
    "user": f"select name, '' from {RECORDS}._fs_users",
}


def keep_in_files():
    """fakesnow has a setting for its databases, but none for stages, users and file formats."""
    shared_fs.db_path = FOLDER
    stage.LOCAL_BUCKET_PATH = str(FOLDER / "stages")
    database = shared_fs.duck_conn
    database.execute(f"detach _fs_global; attach '{FOLDER}/account.duckdb' as _fs_global")
    database.execute(info_schema.fs_global_creation_sql())
    database.execute(show.fs_global_creation_sql())
    for file in FOLDER.glob("*.db"):  # Those of an end state that is being scored again.
        database.execute("attach '{}'".format(str(file).replace("'", "''")))


def add_undoing():
    """fakesnow lacks REMOVE and three kinds of DROP, so a wrong turn could not be taken back."""
    translate = FakeSnowflakeCursor._transform

    def transform(cursor, statement, params):
        if isinstance(statement, exp.Drop) and statement.kind in DROPPED_FROM:
            drop(cursor._conn, statement)
        elif isinstance(statement, exp.Drop) and statement.kind == "DATABASE":
            drop_database(cursor._conn, statement)
        elif isinstance(statement, exp.Command) and statement.name.upper() in ("REMOVE", "RM"):
            remove(cursor._conn, statement.text("expression").strip(" '"))
        else:
            return translate(cursor, statement, params)
        return SUCCESS_NOP.copy()

    FakeSnowflakeCursor._transform = transform


def protect_load_history():
    """In fakesnow it is a plain table. As in Snowflake, statements may only read it."""
    translate = FakeSnowflakeCursor._transform

    def transform(cursor, statement, params):
        translated = translate(cursor, statement, params)
        for node in translated.find_all(exp.Identifier, exp.Command):
            is_read = isinstance(node.find_ancestor(exp.DML, *READING), READING)
            if not is_read and "_fs_load_history" in node.sql().lower():
                raise ProgrammingError("LOAD_HISTORY is read-only.", errno=3001, sqlstate="42501")
        return translated

    FakeSnowflakeCursor._transform = transform


def record_copies():
    """The load history names files, which can be swapped later. This keeps the rows themselves."""
    copy_into = fakesnow.cursor.copy_into

    def copy_and_record(database, catalog, schema, statement, *rest):
        name = statement.this.find(exp.Table).name
        before = rows_of_tables(database, name)
        result = copy_into(database, catalog, schema, statement, *rest)
        source = statement.args["files"][0].sql("snowflake", comments=False)
        record(database, name, before, source=source, stage=stage_of(statement, catalog, schema))
        database.execute(result)  # fakesnow answers with the last result.
        return result

    fakesnow.cursor.copy_into = copy_and_record


def record_typed_rows():
    """Copied rows can be deleted and typed in again. An INSERT that reads no table is typed."""
    execute = FakeSnowflakeCursor._execute

    def execute_and_record(cursor, statement, *rest, **options):
        database = cursor._duck_conn
        tables = [*statement.find_all(exp.Table)] if isinstance(statement, exp.Insert) else []
        if len(tables) != 1 or COPIES not in map(str.lower, table_ids(database)):
            return execute(cursor, statement, *rest, **options)
        before = rows_of_tables(database, tables[0].name)
        result = execute(cursor, statement, *rest, **options)
        record(database, tables[0].name, before, source="", typed=True)
        return result

    FakeSnowflakeCursor._execute = execute_and_record


def stage_of(copy, catalog, schema):
    """The whole name of the stage that a COPY reads, since other schemas may have its namesake."""
    source = fakesnow.copy_into._from_source(copy)
    if not source.startswith("@"):
        return ""
    return ".".join(stage.parts_from_var(source[1:].partition("/")[0], catalog, schema))


def record(database, name, before, **facts):
    """Note each row that the tables of that name have gained."""
    ids = table_ids(database)
    added = [
        json.dumps({**facts, "table": table, "id": ids[table], "row": row})
        for table, row in rows_of_tables(database, name) - before
        if table.lower().startswith("retail.")  # A transaction can write to only one database.
    ]
    if added:
        database.execute(f"create table if not exists {COPIES} (entry text)")
        database.execute(f"insert into {COPIES} select unnest(?)", [added])


def forget_stand_ins():
    """A copy is not a table's if it went into a newer one, which only had its name for a while.

    A newer table that takes the name keeps the record, as it may be the old one rebuilt.
    """
    execute = FakeSnowflakeCursor._execute

    def execute_and_forget(cursor, statement, *rest, **options):
        result = execute(cursor, statement, *rest, **options)
        database = cursor._duck_conn
        ids = table_ids(database) if isinstance(statement, exp.Alter) else {}
        if COPIES in map(str.lower, ids):
            for (entry,) in database.execute(f"select entry from {COPIES}").fetchall():
                copy = json.loads(entry)
                if ids.get(copy["table"], copy["id"]) < copy["id"]:
                    database.execute(f"delete from {COPIES} where entry = ?", [entry])
        return result

    FakeSnowflakeCursor._execute = execute_and_forget


def table_ids(database):
    """By whole names. A table keeps its id when it is renamed, and a newer one has a higher id."""
    return dict(database.execute(f"select {TABLE}, table_oid from duckdb_tables()").fetchall())


def rows_of_tables(database, name):
    """The rows of the tables of that name, each with its table's whole name."""
    paths = database.execute(f"{TABLES} where lower(table_name) = lower(?)", [name]).fetchall()
    return Counter((".".join(path), row) for path in paths for row in rows_of(database, path))


def rows_of(database, path):
    quoted = ".".join('"' + part.replace('"', '""') + '"' for part in path)
    return database.execute(f"select columns(*)::text from {quoted} limit {MAX_ROWS}").fetchall()


def drop(session, statement):
    named = statement.find(exp.Table).sql("snowflake", comments=False)
    path = stage.parts_from_var(named, session.database, session.schema)
    where = "database_name = ? and schema_name = ? and name = ?"
    deleting = f"delete from {DROPPED_FROM[statement.kind]} where {where}"
    [count] = session._duck_conn.execute(deleting, path).fetchone()
    if not count and not statement.args.get("exists"):
        raise missing(".".join(path))
    if count and statement.kind == "STAGE":
        shutil.rmtree(stage.internal_dir(".".join(path)), ignore_errors=True)


def drop_database(session, statement):
    name, database = statement.find(exp.Table).name.upper(), session._duck_conn
    listing = "select path from duckdb_databases() where upper(database_name) = ? and path <> ''"
    if found := database.execute(listing, [name]).fetchone():
        if name == session.database:
            database.execute("use memory")
            session.database, session.database_set, session.schema_set = None, False, False
        database.execute(f"detach {exp.to_identifier(name, quoted=True).sql('duckdb')}")
        Path(found[0]).unlink()
    elif not statement.args.get("exists"):
        raise missing(name)


def missing(name):
    return ProgrammingError(f"{name} does not exist.", errno=2003, sqlstate="02000")


def remove(session, location):
    if not re.fullmatch(r"@\S+", location):
        raise NotImplementedError("REMOVE with anything but @STAGE/PATH")
    name, _, prefix = location[1:].partition("/")
    path = stage.parts_from_var(name, session.database, session.schema)
    lookup = stage.stage_lookup_sql(*path, session.table_stages)
    if not (found := session._duck_conn.execute(lookup).fetchone()):
        raise missing(".".join(path))
    for name, file in files_in(found[0]).items():
        if name.startswith(prefix):
            file.unlink()


def files_in(stage_name):
    folder = Path(stage.internal_dir(stage_name))
    return {str(file.relative_to(folder)): file for file in folder.rglob("*") if file.is_file()}


async def query(request):
    """fakesnow meets SQL that it lacks with status 500, which the connector retries for ever."""
    response = await query_request(request)
    if response.status_code != 500:
        return response
    message = "The emulator cannot run this statement. Check its syntax, or try another way."
    error = {"errorCode": "000002", "sqlState": "0A000"}
    return JSONResponse({"success": False, "code": "000002", "message": message, "data": error})


async def batch(request):
    """Run statements in a session of their own, up to the first error, and send rows as JSON.

    It saves loading the connector for each look, and the connector's replies are in Arrow.
    """
    connection = shared_fs.connect("RETAIL", "PUBLIC")
    alarm = threading.Timer(QUERY_SECONDS, connection._duck_conn.interrupt)
    alarm.start()
    reply = {"results": [], "types": [], "error": None}
    try:
        for statement in await request.json():
            cursor = connection.cursor(DictCursor).execute(statement)
            rows = cursor.fetchmany(MAX_ROWS)
            reply["results"].append(rows)
            reply["types"].append(
                {n: type(v).__name__ for row in rows for n, v in row.items() if v is not None}
            )
    except Exception as error:
        reply["error"] = f"{type(error).__name__}: {error}"
    finally:
        alarm.cancel()
        connection.close()  # This rolls back a transaction that is open.
    return Response(json.dumps(reply, default=str))


async def state(request):
    """A digest of each of the account's objects, and of each table's rows. No view is run."""
    objects = {}
    with shared_fs.duck_conn.cursor() as database:
        for kind, listing in CATALOG.items():
            objects |= {f"{kind} {n}": what for n, what in database.execute(listing).fetchall()}
        for path in database.execute(TABLES).fetchall():
            objects[f"rows {'.'.join(path)}"] = sorted(map(repr, rows_of(database, path)))
            if files := files_in("{}.{}.%{}".format(*(part.replace(".", "") for part in path))):
                objects[f"files {'.'.join(path)}"] = sorted(files)  # In the table's own stage.
    return JSONResponse({
        # With a slash in it, a name could pass for a part of something that is spared.
        name.lower().replace("/", "%2f"): hashlib.sha256(repr(what).encode()).hexdigest()
        for name, what in objects.items()
        if not re.fullmatch(r"rows \w+\._fs_information_schema\._fs_\w+", name)  # Its own records.
        and name.lower() != f"table {COPIES}"
    })  # fmt: skip


keep_in_files()
add_undoing()
protect_load_history()
record_copies()
record_typed_rows()
forget_stand_ins()
own = [
    Route("/queries/v1/query-request", query, methods=["POST"]),
    Route("/batch", batch, methods=["POST"]),
    Route("/objects", state),
]
uvicorn.run(Starlette(routes=[*own, *routes]), port=int(sys.argv[1]), log_level="warning")
