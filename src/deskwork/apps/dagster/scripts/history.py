"""Print what Dagster's databases and the project hold, as JSON.

Its API would leave out the runs that were deleted, and the events of an asset that was wiped.
"""

import hashlib
import json
import os
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

HOME = Path(os.environ["DAGSTER_HOME"])
PROJECT = Path.home() / "pipelines"
CODE = PROJECT / "definitions.py"
MAX_BYTES = 1 << 24
RUN_ID = "????????-????-????-????-????????????"
RUNS = "select run_id, status, run_body from runs order by id"


def rows(name, query):
    """Dagster makes each database when it first needs it."""
    path = HOME / "history" / f"{name}.db"
    if not path.exists():
        return []
    with closing(sqlite3.connect(f"file:{path}?mode=rw", uri=True, timeout=60)) as database:
        return database.execute(query).fetchall()


def events(run_id):
    """Those that were reported without a run have an empty id."""
    columns = "dagster_event_type, step_key, asset_key, partition"
    return [
        (kind, step, asset and "/".join(json.loads(asset)), partition)
        for kind, step, asset, partition in rows(
            f"runs/{run_id}", f"select {columns} from event_logs order by id"
        )
    ]


def run(run_id, status, body):
    body, logged = json.loads(body), events(run_id)
    tags = body["tags"]
    ends = (tags.get(f"dagster/asset_partition_range_{end}", "") for end in ("start", "end"))
    return {
        "id": run_id,
        "status": status,
        "config": body["run_config"],
        "tags": tags,
        "root": body["root_run_id"],
        "partition": tags.get("dagster/partition") or "...".join(dict.fromkeys(ends)),
        "started": [step for kind, step, *_ in logged if kind == "STEP_START"],
        "succeeded": [step for kind, step, *_ in logged if kind == "STEP_SUCCESS"],
    }


def code_of(body):
    """The file that a run's job came from. The command line takes any file or module."""
    origin = json.loads(body).get("pipeline_code_origin") or {}
    pointer = origin.get("repository_origin", {}).get("code_pointer", {})
    file = pointer.get("python_file") or pointer.get("module", "").replace(".", "/") + ".py"
    # Both may be relative to where the command was given, which is not kept.
    folder = pointer.get("working_directory") or PROJECT
    if (Path.home() / folder, Path.home() / file) == (PROJECT, CODE):
        return str(CODE)
    return os.path.normpath(Path(PROJECT, folder, file))


def digest(path):
    """Of far more than any of the task's files holds. A huge one must not stall the check."""
    with path.open("rb") as file:
        return hashlib.sha256(file.read(MAX_BYTES)).hexdigest()


def read():
    stored = rows("runs", RUNS)
    runs = [run(*row) for row in stored]
    backfills = dict(rows("runs", "select key, status from bulk_actions"))
    # A run's captured output outlasts the run.
    logged = {path.name for path in HOME.glob(f"storage/{RUN_ID}")}
    things = Counter(
        f"event/{kind}/{asset or ''}/{key or ''}"
        for kind, _, asset, key in events("")
        if kind != "FRESHNESS_STATE_CHANGE"  # The daemon writes these by itself.
    )
    things.update(f"deleted run/{name}" for name in logged - {run["id"] for run in runs})
    things.update(f"code/{file}" for file in {code_of(body) for *_, body in stored} - {str(CODE)})
    things.update(f"code/{path.name}" for path in HOME.glob("other-code/*"))
    things.update(f"backfill/{key}" for key, status in backfills.items() if status == "REQUESTED")
    files = {
        f"file/{path.relative_to(PROJECT)}": digest(path)
        for path in PROJECT.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    # watch.py notes them, so an edit shows even if it was undone.
    versions = sorted(path.name for path in HOME.glob("code-versions/*"))
    files[f"file/{CODE.name}"] = [files.get(f"file/{CODE.name}"), *versions]
    partitions = rows("runs/index", "select partition, id from dynamic_partitions")
    limits = rows("runs/index", 'select concurrency_key, "limit" from concurrency_limits')
    return {
        "runs": runs,
        "backfills": [*backfills],
        "things": {
            **things,
            **{f"partition/{key}": number for key, number in partitions},
            **{f"pool/{key}": limit for key, limit in limits},
            **files,
        },
    }


try:
    print(json.dumps(read()))
except (sqlite3.Error, KeyError, OSError, ValueError) as error:
    print(json.dumps({"unreadable": f"Dagster's history cannot be read: {error!r}"}))
