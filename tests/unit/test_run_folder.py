import json
from pathlib import Path

import pytest

from deskwork import Check, Fault, UsageError
from deskwork.core.outcome import Outcome
from deskwork.reports.summary import summarize
from deskwork.runs.driven import claim_folder
from deskwork.store.run_folder import RunFolder


@pytest.fixture
def run(tmp_path):
    return RunFolder.create(tmp_path / "run", "agent", {"agent": "mine"}, {"app": "1.0"})


def finish(run, task, status, **more):
    outcome = Outcome(task=task, seed=0, status=status, **more)
    run.plan(task, 0).finish(outcome)
    return outcome


def test_outcomes_come_back_as_they_were_written(run):
    written = finish(run, "a/b", "failed", checks=[Check.equal("ü", expected=1, found="\x00")])
    opened = RunFolder.open(run.path)
    assert [outcome for _, outcome in opened.outcomes()] == [written]
    assert opened.manifest.versions["app"] == "1.0"


def test_errors_stand_beside_the_rate_and_code_is_kept_apart(run):
    finish(run, "a", "passed", code_used=True)
    finish(run, "b", "failed")
    finish(run, "c", "unscored")
    run.plan("d", 0).finish(Outcome(task="d", seed=0).with_fault(Fault("checker", "broke")))
    summary = summarize([run])
    assert (summary["success_rate"], summary["errors"], summary["unscored"]) == (0.5, 1, 1)
    assert summary["with_code"]["success_rate"] == 1
    assert summary["without_code"]["success_rate"] == 0


def test_unfinished_and_damaged_episodes_are_errors_and_the_rest_opens(run):
    finish(run, "good", "passed")
    run.plan("unfinished", 0)
    (run.plan("damaged", 0).path / "outcome.json").write_text('{"task": "dam')
    with (run.path / "episodes.jsonl").open("a") as index:
        index.write('{"task": "cut in ha')
    good, unfinished, damaged = summarize([run])["episodes"]
    assert good["status"] == "passed"
    assert (unfinished["status"], damaged["status"]) == ("error", "error")
    assert "not finished" in unfinished["fault"]
    assert "damaged" in damaged["fault"]


def test_no_task_id_can_leave_the_folder_or_share_one(run):
    paths = [run.plan(task, 0).path for task in ("../../x", "a/b", "a b", "日本")]
    assert {path.parent for path in paths} == {run.path / "episodes"}
    assert len(set(paths)) == 4


def test_a_folder_in_use_is_not_overwritten(run):
    with pytest.raises(UsageError, match="not an empty folder"):
        RunFolder.create(run.path, "agent", {}, {})


def test_a_newer_format_is_refused(run):
    manifest = run.path / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(UsageError, match="format 99"):
        RunFolder.open(run.path)


def test_format_1_opens(tmp_path):
    """Spelled out, since every later release has to read exactly this."""
    files = {
        "run.json": {"format": 1, "created": "2026-12-25T10:00:00Z", "versions": {}, "config": {}},
        "episodes.jsonl": {"task": "a/b", "seed": 3, "name": "a-b--seed3"},
        "episodes/a-b--seed3/outcome.json": {
            "task": "a/b",
            "seed": 3,
            "status": "passed",
            "score": 1.0,
            "steps": 2,
            "seconds": 1.5,
            "ending": "done",
            "answer": None,
            "fault": None,
            "fault_owner": None,
            "code_allowed": True,
            "code_used": False,
            "checks": [{"name": "it is so", "passed": True, "expected": "1", "found": "1"}],
        },
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content) + "\n")
    [episode] = summarize([RunFolder.open(tmp_path)])["episodes"]
    assert episode["usage"].pop("cached_tokens") == 0
    stored = files["episodes/a-b--seed3/outcome.json"]
    [check], [stored_check] = episode["checks"], stored.pop("checks")
    assert stored.items() <= episode.items()
    assert stored_check.items() <= check.items()


def test_the_working_folder_is_refused_when_it_is_in_use_and_has_no_name_to_number(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert [claim_folder(Path("out")).name for _ in range(2)] == ["out", "out-2"]
    with pytest.raises(UsageError, match="not an empty folder"):
        claim_folder(Path())
