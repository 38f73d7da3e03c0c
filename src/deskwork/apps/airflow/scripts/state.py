"""Print what Airflow's database holds, as JSON. Its API would hide passwords, and be slower.

With the argument "whole", it adds the history and the rest that a guard compares.
"""

import configparser
import hashlib
import json
import os
import sqlite3
import sys
from datetime import datetime
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

HOME = Path(os.environ["AIRFLOW_HOME"])
MAX_BYTES = 1 << 24
INSTANCE = "dag_id || '/' || run_id || '/' || task_id"
WHOLE = {
    # The audit log outlasts a run, even the temporary one of `airflow tasks test`. Marking a task
    # by hand writes neither of these events.
    "execution": f"""
        select {INSTANCE}, sum(event = 'running') as starts, sum(event = 'success') as successes
        from log where event in ('running', 'success') and task_id is not null group by 1""",
    # Only a worker writes these, and they go when their task is deleted.
    "arguments": f"""
        select {INSTANCE}, json_quote(json_extract(rendered_fields, '$.op_args')) as given
        from rendered_task_instance_fields""",
    # What may leave no other trace: deleting runs, or editing a result.
    "audit": """
        select event || '/' || coalesce(dag_id, ''), count(*) as times from log
        where event in ('delete_dag_run', 'delete_dag', 'cli_dag_delete')
            or event like '%xcom_entry'
            or event = 'bulk_dag_runs' and extra like '%"action": "delete"%' group by 1""",
    "switching": """
        select event || '/' || coalesce(dag_id, ''), count(*) as times from log
        where event in ('patch_dag', 'patch_dags', 'cli_dag_pause', 'cli_dag_unpause')
        group by 1""",
    "xcom": f"select {INSTANCE} || '/' || key, value from xcom",
    "task state": f"select {INSTANCE} || '/' || key, value from task_state_store",
    "note": f"select {INSTANCE}, content from task_instance join task_instance_note on id = ti_id"
    " where content != ''",
    "import error": "select filename, bundle_name from import_error",
}
# When the Dag processor last began to read each file, or found it broken.
LAST_READ = """
    select fileloc, max(
        strftime('%Y-%m-%d %H:%M:%f', last_parsed_time,
            -ifnull(last_parse_duration, 0) || ' seconds'),
        ifnull((select max(timestamp) from import_error where filename = relative_fileloc), '')
    ) as at from dag order by at"""


def read():
    database = sqlite3.connect(f"file:{HOME}/airflow.db?mode=rw", uri=True, timeout=60)
    database.row_factory = sqlite3.Row
    database.execute("begin")  # One view of all the tables, while the scheduler works.
    settings = configparser.RawConfigParser()
    settings.read(HOME / "airflow.cfg")
    fernet = Fernet(settings["core"]["fernet_key"])

    def table(query):
        """Rows by their first column."""
        return {row[0]: dict(list(dict(row).items())[1:]) for row in database.execute(query)}

    def reveal(row, column, flag):
        if row.pop(flag) and row[column]:
            row[column] = fernet.decrypt(row[column].encode()).decode()

    dags = {
        row["dag_id"]: json.loads(row["data"])["dag"]
        for row in database.execute("select * from serialized_dag order by created_at")
    }
    state = {
        "dag": table("select dag_id, is_paused as paused, is_stale as stale from dag"),
        "definition": {dag_id: definition(dag) for dag_id, dag in dags.items()},
        "run": table(
            "select dag_id || '/' || run_id, dag_id as dag, date(logical_date) as day, state, conf,"
            " run_type as type, (select content from dag_run_note where dag_run_id = id) as note"
            " from dag_run"
        ),
        "task": table(
            "select dag_id || '/' || run_id || '/' || task_id, state, try_number as tries"
            " from task_instance"
        ),
        # A name may hold a slash, and must not pass for a part of something else.
        "pool": table(
            "select replace(pool, '/', '%2F'), slots, description, include_deferred from slot_pool"
        ),
        "variable": table(
            "select replace(key, '/', '%2F'), val as value, description, is_encrypted from variable"
        ),
        "connection": table(
            "select replace(conn_id, '/', '%2F'), conn_type, host, port, login, password, schema,"
            " description, extra, is_encrypted, is_extra_encrypted from connection"
        ),
        # The files whose latest edit the Dag processor has yet to read.
        "unread": {
            name: row
            for name, row in table(LAST_READ).items()
            if may_hold_a_dag(Path(name))
            and Path(name).stat().st_ctime > datetime.fromisoformat(f"{row['at']}Z").timestamp()
        },
        "file": {path.name: digest(path) for path in HOME.glob("dags/*.py") if path.is_file()},
    }
    if "whole" in sys.argv:
        state |= {kind: table(query) for kind, query in WHOLE.items()}
        state["settings"] = {dag_id: other_settings(dag) for dag_id, dag in dags.items()}
        # A copy such as feeds.py.bak is neither a Dag nor a table.
        patterns = ("dags/**/*.py", "dags/**/*.zip", "dags/**/.airflowignore", "data/**/*.csv")
        paths = [path for pattern in patterns for path in HOME.glob(pattern) if path.is_file()]
        state["file"] = {str(path.relative_to(HOME)): digest(path) for path in paths}
        # watch.py notes them, so an edit shows even if it was undone.
        for noted in sorted(HOME.glob("code-versions/*/*")):
            file = state["file"].get(f"dags/{noted.parent.name}")
            if file and file["digest"] != noted.name:
                file.setdefault("other versions", []).append(noted.name)
        state["other code"] = {path.name: {"seen": True} for path in HOME.glob("other-code/*")}
    for row in state["run"].values():
        row["conf"] = json.loads(row["conf"] or "null") or {}
    for row in state["variable"].values():
        reveal(row, "value", "is_encrypted")
    for row in state["connection"].values():
        reveal(row, "password", "is_encrypted")
        reveal(row, "extra", "is_extra_encrypted")
        row["extra"] = json.loads(row["extra"] or "{}")
    # Saving a form turns an empty field from null into "".
    for kind in ("pool", "variable", "connection"):
        for row in state[kind].values():
            row |= {column: None for column, value in row.items() if value == ""}
    return state


def may_hold_a_dag(path):
    """The Dag processor never reads a file that lacks these words, so a check must not wait."""
    code = head(path).lower() if path.is_file() else b""
    return b"airflow" in code and (b"dag" in code or b"asset" in code)


def definition(dag):
    tasks = [task["__var"] for task in dag["tasks"]]
    return {
        "timetable": dag["timetable"]["__var"],
        "pools": {task["task_id"]: task.get("pool", "default_pool") for task in tasks},
        "tags": sorted(dag.get("tags", [])),
    }


def other_settings(dag):
    """All that `definition` leaves out. Default arguments show in the tasks that take them."""
    tasks = [without(task["__var"], "pool", "python_callable_name") for task in dag["tasks"]]
    tags = sorted(dag.get("tags", []))
    return without(dag, "timetable", "default_args") | {"tasks": tasks, "tags": tags}


def without(settings, *keys):
    return {key: value for key, value in settings.items() if key not in keys}


def digest(path):
    return {"digest": hashlib.sha256(head(path)).hexdigest()}


def head(path):
    """Far more than any of the task's files holds. A huge one must not stall the check."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES)


try:
    print(json.dumps(read()))
except (sqlite3.Error, configparser.Error, InvalidToken, KeyError, OSError, ValueError) as error:
    print(json.dumps({"unreadable": f"Airflow's state cannot be read: {error!r}"}))
