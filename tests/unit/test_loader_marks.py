"""What tells the work of dlt and PyAirbyte from a table that was made or altered by hand."""

import base64
import gzip
import json
import zlib
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

from deskwork.apps import airbyte, dlt
from deskwork.apps.airbyte.tasks.sync_chosen_streams import steady, year_of_sync
from deskwork.apps.dlt import packages
from deskwork.apps.dlt.tasks.copy_without_private_columns import CopyWithoutPrivateColumns
from deskwork.apps.dlt.tasks.merge_stock_changes import MergeStockChanges
from deskwork.apps.projects import Contents
from deskwork.core.errors import UnreadableError

RAW_ID = "06774858-0000-7000-8000-5e1f0c2a9b7d"


def warehouse(*cursors, disposition="merge", columns=("_dlt_id",)):
    """With a stored state for each run's cursors."""
    states = []
    for followed in cursors:
        state = {"sources": {"s": {"resources": {"t": {"incremental": dict.fromkeys(followed)}}}}}
        packed = base64.b64encode(zlib.compress(json.dumps(state).encode())).decode()
        states.append({"state": packed})
    schema = json.dumps({"tables": {"t": {"write_disposition": disposition}}})
    rows = {"s._dlt_pipeline_state": states, "s._dlt_version": [{"schema": schema}]}
    return Contents(rows, [], {"s.t": dict.fromkeys(columns, "VARCHAR")})


@pytest.mark.parametrize(
    "held",
    [
        warehouse([]),
        warehouse(["created_at"]),
        warehouse(["changed_at"], disposition="append"),
        warehouse(["changed_at"], columns=()),
    ],
)
def test_a_run_of_another_script_does_not_count(held):
    with pytest.raises(UnreadableError, match="never loaded"):
        dlt.require_run(held, warehouse(["changed_at"]), "s.t")


def test_earlier_runs_do_no_harm_and_one_run_is_enough():
    dlt.require_run(warehouse([], ["changed_at"]), warehouse(["changed_at"]), "s.t")
    dlt.require_run(warehouse([]), warehouse([], ["changed_at"]), "s.t")


@pytest.mark.parametrize(
    ("job", "added"),
    [
        ("1.5/completed_jobs/t.0.insert_values.gz", ["mine"]),
        ("1.5/completed_jobs/t.0.parquet", []),
        ("2.5/completed_jobs/t.0.insert_values.gz", []),
    ],
)
def test_a_row_must_be_in_its_loads_files_if_those_can_be_read(job, added):
    packed = gzip.compress(b"(7,E'1.5',E'real')")
    jobs = [f"p/load/loaded/{each}" for each in (job, "1.5/completed_jobs/t.0.sql")]
    desk = SimpleNamespace(files=lambda _: jobs, read=lambda _: packed)
    rows = [{"_dlt_load_id": "1.5", "_dlt_id": each} for each in ("real", "mine")]
    assert [row["_dlt_id"] for row in packages.strangers(desk, rows)] == added


def test_a_row_may_not_borrow_the_id_of_another():
    rows = [{"id": number, "_dlt_load_id": "1.5", "_dlt_id": "real"} for number in (1, 2)]
    contents = Contents({"s.t": rows, "s._dlt_loads": [{"load_id": "1.5"}]}, [])
    with pytest.raises(UnreadableError, match="share an id"):
        dlt.loaded_here(None, contents, "s.t")


@pytest.mark.parametrize(
    ("kept", "leaks"),
    [("1980-02-03", True), (45000, True), (45000.0, True), ("1735689600.45000", False), (7, False)],
)
def test_a_private_value_is_found_in_the_packed_state(kept, leaks):
    task = CopyWithoutPrivateColumns(0)
    task.private = ["born_on", "salary"]
    source = {"employees": [{"born_on": "1980-02-03", "salary": 45000}]}
    state = base64.b64encode(zlib.compress(json.dumps({"kept": [kept]}).encode())).decode()
    contents = Contents({"s._dlt_pipeline_state": [{"state": state}]}, [])
    assert bool(task.leaks(contents, source)) == leaks


def test_the_unseen_changes_span_more_than_a_day():
    task = MergeStockChanges(0)
    times = [row[task.names["changed"]] for row in task.changes()[0]]
    assert (max(times) - min(time for time in times if time > task.newest())).days > 1


def synced(*raw_ids, at="2025-01-01 00:00:00.2"):
    rows = [
        {"_airbyte_raw_id": each, airbyte.EXTRACTED_AT: at, "_airbyte_meta": "{}"}
        for each in raw_ids
    ]
    tables = {"s.t": rows, "s._airbyte_streams": [{"table_name": "t"}]}
    return airbyte.synced(Contents(tables, [], {"s.t": {airbyte.EXTRACTED_AT: "TIMESTAMP"}}), "s.t")


@pytest.mark.parametrize(
    ("raw_ids", "other"),
    [
        (["1"], {}),
        (["f81d4fae-7dec-41d0-a765-00a0c91e6bf6"], {}),
        (["01941f29-7c00-7000-8000-5e1f0c2a9b7d"], {}),  # As DuckDB's uuidv7() has that time.
        ([RAW_ID, RAW_ID], {}),
        ([RAW_ID], {"at": "2025-01-01 00:00:02"}),
        ([RAW_ID], {"at": "2024-12-31"}),
    ],
)
def test_a_row_must_have_an_id_that_pyairbyte_gave_it(raw_ids, other):
    assert synced(RAW_ID) == [{}]
    with pytest.raises(UnreadableError, match="not as PyAirbyte writes"):
        synced(*raw_ids, **other)


def test_the_fakers_times_may_not_be_altered():
    then = datetime(2025, 1, 1)
    assert steady("users", {"created_at": then}) == {"created_at": then}
    assert year_of_sync([{"updated_at": then, airbyte.EXTRACTED_AT: then}]) == 2025
    for seconds in (-60, 0.2, 1):
        altered = then + timedelta(seconds=seconds)
        with pytest.raises(UnreadableError):
            year_of_sync([{"updated_at": altered, airbyte.EXTRACTED_AT: then}])
