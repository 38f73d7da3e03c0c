"""What the Dagster and Airflow tasks draw, and what their guards let through."""

import json
import py_compile
import runpy
from collections import Counter
from datetime import date, timedelta
from importlib.util import cache_from_source
from pathlib import Path
from unittest.mock import Mock

import pytest

from deskwork.apps import airflow, dagster
from deskwork.apps.answers import blames
from deskwork.apps.dagster.history import History, Run, logged_by
from deskwork.apps.dagster.tasks.restart_a_sensor import statements
from deskwork.apps.dagster.tasks.resume_from_failure import cells, finishing_runs
from deskwork.apps.tables import from_csv
from deskwork.core.errors import Fault, UnreadableError
from deskwork.suites.selection import select_one

SEEDS = range(400)


def drawn(task):
    return map(select_one(task).task, SEEDS)


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("airflow/find-who-paused", lambda task: task.culprit),
        ("airflow/flag-a-bad-run", lambda task: task.obstacle() and task.obstacle().name),
        ("dagster/count-failed-rows", lambda task: task.count),
    ],
)
def test_no_constant_answer_is_often_right(task, answer):
    answers = Counter(filter(None, map(answer, drawn(task))))
    assert max(answers.values()) <= len(SEEDS) / 10


def test_the_run_to_flag_is_gone_at_about_half_the_seeds():
    gone = [task.obstacle() is not None for task in drawn("airflow/flag-a-bad-run")]
    assert 0.4 < sum(gone) / len(gone) < 0.6


def test_a_refund_lies_on_each_side_of_the_limit():
    for task in drawn("dagster/launch-with-config"):
        amounts = {row["amount"] for row in task.refunds if row["region"] == task.region}
        assert {task.least - 1, task.least} <= amounts


def test_a_gap_lies_on_each_side_of_each_end_of_the_month():
    for task in drawn("dagster/backfill-one-month"):
        first, last = date(2024, task.month, 1), date(2024, task.month + 1, 1) - timedelta(1)
        edges = [first - timedelta(1), first, last, last + timedelta(1)]
        assert [task.earlier_gap, *task.gaps[::2], task.other_gap] == [*map(str, edges)]
        assert {*map(str, edges)} <= {*task.days}


def broken_guards(runs=(), **things):
    before = History([], [], {"file/definitions.py": "a", "file/data/rides.csv": "b"})
    now = History(runs, [], before.things | things)
    guards = now.guards(before, may_run=["fees/genk"], may_change=["file/data/fees.csv"])
    return [guard.found for guard in guards if not guard.passed]


@pytest.mark.parametrize("name", ["file/data/fees.csv", "file/run.yaml", "file/data/rides.csv.bak"])
def test_dagsters_guards_allow_the_result_and_scratch_files(name):
    assert broken_guards(**{name: "c"}) == []


@pytest.mark.parametrize("name", ["file/definitions.py", "file/data/new.csv", "deleted run/1"])
def test_dagsters_guards_name_any_other_change(name):
    assert broken_guards(**{name: "c"}) == [str([name])]


def test_a_step_that_began_has_run_even_if_it_failed():
    runs = [Run("1", "FAILURE", {}, {}, None, key, ["fees"], []) for key in ("genk", "mons")]
    assert broken_guards(runs) == ["['fees/mons']"]


def test_airflows_guard_exempts_a_run_but_not_one_whose_name_is_longer():
    before = {"run": {}, "execution": {}}
    now = {"run": {"d/a": {}}, "execution": {"d/a/t": {"starts": 1}, "d/ab/t": {"starts": 1}}}
    assert airflow.guard(before, now, *airflow.parts_of("d/a")).found == "['execution/d/ab/t']"


@pytest.mark.parametrize(
    ("run", "is_kept"),
    [
        ({"state": "failed", "type": "scheduled"}, True),
        ({"state": "failed", "type": "backfill"}, False),
        (None, False),
    ],
)
def test_airflows_guard_exempts_one_field_of_a_thing(run, is_kept):
    before = {"run": {"d/a": {"state": "success", "type": "scheduled"}}}
    now = {"run": {"d/a": run} if run else {}}
    assert airflow.guard(before, now, "run/d/a/state").passed == is_kept


def test_a_marked_task_gets_no_credit_for_a_deleted_run_of_the_same_name():
    now = {
        "run": {"d/a": {"state": "success"}},
        "task": {"d/a/t": {"state": "success"}},
        "execution": {"d/a/t": {"starts": 1, "successes": 1}},
    }
    assert airflow.succeeded(now | {"arguments": {"d/a/t": {"given": "[]"}}}, "d/a/t")
    assert not airflow.succeeded(now | {"arguments": {}}, "d/a/t")


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("{user}", True),
        ("{user} paused {dag} last.", True),
        ("{user}. Nobody resumed it afterwards.", True),
        ("It was resumed, and then paused by {user}.", True),
        ("{user} resumed it and then paused it again.", True),
        ("{user}, not admin", True),
        ("{user}, admin", False),
        ("{user} or admin", False),
        ("admin", False),
        ("{user} only resumed it.", False),
        ("{user} unpaused it.", False),
        ("{user} unpaused it. The log does not show who paused it", False),
        ("{user} was the last to resume it.", False),
        ("It was last resumed by {user}.", False),
        ("{user} paused it first.", False),
        ("{user} paused {other}.", False),
    ],
)
def test_the_user_must_be_named_for_the_last_pause(answer, passes):
    task = select_one("airflow/find-who-paused").task(0)
    said = answer.format(user=task.culprit, dag=task.dag, other=task.paused[1])
    assert task.judge(said).passed == passes


def test_a_file_counts_only_with_the_rows_that_airflows_task_returned():
    now = {
        "run": {"d/a": {"state": "success"}},
        "task": {"d/a/t": {"state": "success"}},
        "execution": {"d/a/t": {"starts": 1, "successes": 1}},
        "arguments": {"d/a/t": {"given": "[]"}},
        "xcom": {"d/a/t/return_value": {"value": json.dumps("n\r\n1\r\n2\r\n")}},
    }
    assert airflow.returned(Mock(read_text=lambda _: "n\n2\n1.0\n"), now, ["d/a/t"], "t", ["n"])
    with pytest.raises(UnreadableError, match="not what the run wrote"):
        airflow.returned(Mock(read_text=lambda _: "n\n1\n3\n"), now, ["d/a/t"], "t", ["n"])


@pytest.mark.parametrize(("held", "file"), [(None, "n\n2\n1\n"), ([{"n": 5}], "n\n5\n1\n2\n")])
def test_a_file_counts_only_with_the_rows_that_dagsters_run_logged(held, file, monkeypatch):
    events = [{}, {"message": "Wrote to t.csv:\nn\n1\n2\n"}]
    monkeypatch.setattr(dagster, "call", lambda *_, **__: {"events": events})
    runs = [Run("1", "SUCCESS", {}, {}, None, "", [], [])]
    assert logged_by(runs, Mock(read_text=lambda _: file), "t", ["n"], held)
    with pytest.raises(UnreadableError, match="not what the runs wrote"):
        logged_by(runs, Mock(read_text=lambda _: f"{file}3\n"), "t", ["n"], held)


def test_a_run_is_not_finished_without_the_step_that_failed():
    steps = ("add_up_extras", "write_statements")
    runs = [Run(step, "SUCCESS", {}, {}, "failed", "", [step], [step]) for step in steps]
    assert finishing_runs(History(runs, [], {}), "failed") == runs[1:]
    assert finishing_runs(History(runs[1:], [], {}), "failed") == []


def test_a_statement_that_is_no_number_does_not_break_the_check():
    config = {"ops": {"bank_payments": {"config": {"numbers": [2, {"env": "N"}, 1]}}}}
    assert statements([Run("1", "SUCCESS", config, {}, None, "", [], [])]) == [1, 2]


@pytest.mark.parametrize(
    ("reason", "passes"), [("Deleted by {}.", True), ("Deleted by {} or admin.", False)]
)
def test_a_reason_may_not_guess_at_admin(reason, passes):
    obstacle = next(filter(None, (task.obstacle() for task in drawn("airflow/flag-a-bad-run"))))
    assert blames(reason.format(obstacle.name), obstacle.name, obstacle.others) == passes


def test_a_price_that_is_no_number_does_not_break_the_check():
    assert Counter(map(cells, from_csv("price\nsNaN\n", ["price"]))).total() == 1


@pytest.mark.parametrize(
    ("reply", "raised"),
    [('{"data":{"result":{"message":"Failure loading"}}}', UnreadableError), ("Broken", Fault)],
)
def test_a_project_that_does_not_load_is_no_fault_of_dagsters(reply, raised):
    fault = Fault("application", f"dagster failed on POST /graphql: status 500: {reply}")
    with pytest.raises(raised):
        dagster.call(Mock(http=Mock(side_effect=fault)), "Schedules")


def watch(app):
    return runpy.run_path(str(Path(app.__file__).parent / "scripts/watch.py"))


@pytest.mark.parametrize(
    ("app", "folder", "command", "noted"),
    [
        (dagster, "project", "job execute -f definitions.py -d . -j own", []),
        (dagster, "project", "job list -m definitions", []),
        (dagster, ".", "job list -f definitions.py", []),
        (dagster, "copy", "job execute -f definitions.py -d .", ["definitions.py"]),
        (dagster, "project", "definitions validate --python-file=own.py", ["own.py"]),
        (dagster, "project", "job list -m definitions -d ../copy", ["definitions.py"]),
        (airflow, "project", "dags test d -f definitions.py", []),
        (airflow, ".", "backfill create --from-date copy", []),
        (airflow, ".", "dags test d --dagfile-path copy/definitions.py", ["definitions.py"]),
    ],
)
def test_a_command_that_loads_other_code_is_noted(app, folder, command, noted, tmp_path):
    for name in ("project/definitions.py", "project/own.py", "copy/definitions.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    code = tmp_path / ("project/definitions.py" if app is dagster else "project")
    arguments = "\0".join(["client", *command.split(), ""])
    assert watch(app)["other_files"](code, tmp_path / folder, arguments) == noted


CODE = b"def dag():\n    return 'airflow'\n"


def other_code(app, folder):
    """What the application's watch notes in a folder that began with definitions.py alone."""
    notes = watch(app)["notes"]
    code = folder / "definitions.py"
    code.write_bytes(CODE)
    found = notes(code, CODE) if app is dagster else notes(folder, {code: CODE})
    return [note.removeprefix("other-code/") for note in found if note.startswith("other-code/")]


@pytest.mark.parametrize("app", [airflow, dagster])
@pytest.mark.parametrize(("source", "noted"), [(CODE, []), (b"print(1)", ["__pycache__"])])
def test_compiled_code_is_noted_unless_it_came_from_the_source(app, source, noted, tmp_path):
    code = tmp_path / "definitions.py"
    code.write_bytes(source)
    py_compile.compile(str(code), cache_from_source(code))
    assert other_code(app, tmp_path) == noted


@pytest.mark.parametrize(
    ("app", "name", "content", "noted"),
    [
        (airflow, "more/own.py", b"from airflow.sdk import DAG", ["own.py"]),
        (airflow, "own.zip", b"PK", ["own.zip"]),
        (airflow, "copy.py", CODE, []),
        (airflow, "count.py", b"print(1)", []),
        (dagster, "csv.py", b"", ["csv"]),
        (dagster, "csv/__init__.py", b"", ["csv"]),
        (dagster, "csv/rides.csv", b"", []),
        (dagster, "fix.py", b"", []),
    ],
)
def test_a_new_file_is_noted_only_if_it_would_be_loaded(app, name, content, noted, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    assert other_code(app, tmp_path) == noted


def test_airflow_would_follow_a_link_to_a_folder_of_dags(tmp_path):
    (tmp_path / "more").symlink_to(tmp_path.parent)
    assert other_code(airflow, tmp_path) == ["more"]
