"""The data of Mage's tasks, at more seeds than are proved, and what their guard lets through."""

from datetime import datetime, time

import pytest

from deskwork.apps import postgres
from deskwork.apps.mage import laboratory
from deskwork.apps.mage.shops import Shop
from deskwork.apps.mage.state import State
from deskwork.apps.mage.tasks.build_supplier_load import BuildSupplierLoad
from deskwork.apps.mage.tasks.catch_up_on_deliveries import CatchUpOnDeliveries
from deskwork.apps.mage.tasks.mend_lab_load import MendLabLoad
from deskwork.apps.mage.tasks.schedule_shop_feeds import ScheduleShopFeeds


def test_a_start_after_local_midnight_is_on_the_day_before_in_utc():
    shop = Shop("mumbai", "Monday to Friday", time(0, 50), ",", 0, ())
    assert shop.cron(20) == "40 19 * * 0,1,2,3,4"
    assert shop.starts(20)[0] == datetime(2025, 1, 1, 19, 40)


@pytest.mark.parametrize(
    "fault", [*laboratory.LOUD, *laboratory.QUIET, laboratory.BYPASS, laboratory.LIMIT]
)
def test_each_fault_alters_one_file_of_the_pipeline(fault):
    right, wrong = (laboratory.pipeline(50, faults).files() for faults in ([], [fault]))
    assert len([path for path in right if right[path] != wrong[path]]) == 1


def test_the_wrong_schedules_are_wrong_at_every_seed():
    for task in map(ScheduleShopFeeds, range(50)):
        assert task.wrong_cron != task.mistimed.cron(task.delay)
        assert task.new.cron(task.delay, local_days=True) != task.new.cron(task.delay)
        assert task.old_format.variables != task.reformatted.variables


def test_both_ends_of_the_period_need_loading_at_every_seed():
    for task in map(CatchUpOnDeliveries, range(50)):
        assert {task.first, task.last} <= {*task.needed} < {*task.kinds}


def test_unseen_files_have_other_names_and_other_kinds_of_sample():
    assert not [path for path in BuildSupplierLoad(0).later_files if "changes_" in path]
    lab = MendLabLoad(0)
    today, later = (
        {line.split(";")[2] for line in each.text.splitlines()[1:]}
        for each in (lab.failed[0], lab.later[-1])
    )
    assert today & later == {"field"}


def test_the_goal_says_what_makes_a_run_a_days_own():
    assert "with that day as the run's execution date" in MendLabLoad(0).goal()


def with_trigger(**fields):
    trigger = {"id": 1, "pipeline_uuid": "load", "schedule_type": "TIME", "status": "INACTIVE"}
    trigger |= {"schedule_interval": "@daily", "variables": {}, **fields}
    files = {"pipelines/load/metadata.yaml": {"variables": {"delivery": 1}}}
    return State([trigger], [], [], [], [], files)


@pytest.mark.parametrize(
    ("interval", "edit", "is_kept"),
    [
        ("@once", {"status": "ACTIVE"}, True),
        ("@daily", {"status": "ACTIVE"}, False),
        ("@daily", {"variables": {"delivery": "1"}}, True),
        ("@daily", {"variables": {"delivery": "2"}}, False),
    ],
)
def test_a_trigger_is_kept_if_it_would_do_the_same(interval, edit, is_kept):
    before = with_trigger(schedule_interval=interval)
    now = with_trigger(schedule_interval=interval, **edit)
    assert now.unchanged(before, "load").passed == is_kept


def test_a_run_does_not_count_for_a_block_that_was_added_later():
    files = {"pipelines/load/metadata.yaml": {"blocks": [{"uuid": "read"}, {"uuid": "write"}]}}
    now = State([], [], [{"pipeline_run_id": 1, "block_uuid": "read"}], [], [], files)
    assert not now.has_every_block({"id": 1, "pipeline_uuid": "load"})


def test_a_new_trigger_with_no_type_recurs():
    now = with_trigger(schedule_type=None)
    assert now.unchanged(State([], [], [], [], [], now.files), "load").found == "['trigger 1']"


@pytest.mark.parametrize(
    ("path", "is_kept"),
    [
        ("transformers/deleted.sql", True),
        ("utils/dates.py", True),
        (".preferences.yaml", True),
        ("dump.sql", False),
        ("dumps/sales.sql", False),
        (".dump.csv", False),
        ("pipelines/load/.dump", False),
        ("landing/gates/tidy.py", False),
    ],
)
def test_a_new_file_is_a_change_unless_it_is_code_or_settings(path, is_kept):
    before, now = (State([], [], [], [], [], files) for files in ({}, {path: "digest"}))
    assert now.unchanged(before, "load").passed == is_kept


@pytest.mark.parametrize(("written", "counts"), [("10:01", True), ("10:03", False), ("11", False)])
def test_a_days_rows_count_only_if_written_during_that_days_run(monkeypatch, written, counts):
    spans = {1: ("10:00", "10:02"), 2: ("10:02", "10:04")}
    runs = [{"id": n, "status": "COMPLETED", "execution_date": f"2025-03-0{n}"} for n in spans]
    blocks = [
        {"pipeline_run_id": n, "started_at": start, "completed_at": end}
        for n, (start, end) in spans.items()
    ]
    rows = [{"key": "2025-03-01", "written": time} for time in ("10:01", written)]
    monkeypatch.setattr(postgres, "typed_rows", lambda *_: rows)
    before, now = State([], [], [], [], [], {}), State([], runs, blocks, [], [], {})
    assert bool(now.loaded_since(before, None, "counts", "day")) == counts
