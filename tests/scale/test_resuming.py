"""The same command with the same --out goes on from where it stopped."""

import json
import shlex
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from agents.scripted_model import ModelServer
from hypothesis import given
from hypothesis import strategies as st
from offline.records import tasks, write_json
from offline.test_verdicts import PASSED
from support import COMMAND, NOTE, eventually, task_variant
from web.site import Site

from deskwork import UsageError
from deskwork.agents.noop import Noop
from deskwork.cli.options import read_seeds
from deskwork.core.outcome import Judgement, Outcome
from deskwork.fingerprint import Fingerprinter
from deskwork.runs.fingerprint import fingerprint_run
from deskwork.store.run_folder import RunFolder
from deskwork.suites.desktop import tasks_in


def results(summary):
    kept = ("task", "seed", "repeat", "status", "steps", "marks")
    return [[episode[key] for key in kept] for episode in summary["episodes"]]


def attempts(summary):
    return [episode["attempt"] for episode in summary["episodes"]]


@contextmanager
def stalled_at_its_last_task(arguments):
    Path("stall at banner").touch()
    with subprocess.Popen([*COMMAND, *arguments, "--jobs=1"]) as harness:
        try:
            eventually(Path("stalled").exists)
            yield
        finally:
            harness.kill()
    Path("stall at banner").unlink()


def test_a_killed_run_is_reported_guarded_and_resumed(command, shop):
    whole = command(*shop, "--out=whole", "--json").json
    with stalled_at_its_last_task(shop):
        partway = command("report", "run", "--json").json
        assert (partway["passed"] + partway["failed"], partway["unfinished"]) == (2, 1)
        assert "Not finished" in command("report", "run").out
        assert "Another run is writing to run" in command(*shop, status=2).err
    finished = {file: file.stat().st_mtime_ns for file in Path("run").glob("*/*/outcome.json")}
    resumed = command(*shop, "--jobs=2", "--json")
    assert "2 finished, 1 to go" in resumed.err
    assert results(resumed.json) == results(whole)
    assert (attempts(resumed.json), resumed.json["earlier_attempts"]) == ([1, 1, 2], 1)
    assert finished == {file: file.stat().st_mtime_ns for file in finished}
    assert Path("run/attempts/mind2web-lost--seed0/1/000.jpg").exists()
    assert command(*shop, "--json").json == resumed.json


@pytest.mark.parametrize(
    "name", ["episodes.jsonl", "sittings.jsonl", "episodes/mind2web-buy--seed0/outcome.json"]
)
def test_a_file_cut_short_loses_nothing(command, shop, name):
    whole = command(*shop, "--json").json
    (file := Path("run", name)).write_bytes(file.read_bytes()[:-30])
    command("report", "run")
    assert results(command(*shop, "--json").json) == results(whole)


def test_a_line_added_after_a_cut_one_is_read(tmp_path):
    run = RunFolder.create(tmp_path, "test", {}, {})
    (folder := run.plan("job", 0)).finish(Outcome(task="job", seed=0))
    (folder.path / "verdicts.jsonl").write_text('{"by": "per')
    folder.add_judgement(Judgement(by="person", passed=True))
    assert run.outcomes()[0][1].status == "passed"


def test_a_different_run_is_refused_with_each_difference(command, shop, tmp_path):
    command(*shop)
    before = {file: file.read_bytes() for file in Path("run").rglob("*.json*")}
    with Path("players.py").open("a") as agent:
        agent.write("# Edited.\n")
    write_json(tmp_path, tasks()[:2])
    said = command(*shop, "--max-steps=5", "--seeds=2", "--allow-host=a.test", status=2).err
    assert {line.strip() for line in said.splitlines()} >= {
        "max_steps: was 100, now 5",
        "seeds: was [0], now [0, 1]",
        'allow_hosts: was [], now ["a.test"]',
        "the task mind2web/tea has changed",
        "the task mind2web/lost is left out",
        "the agent's code has changed",
        "players.py has changed",
    }
    assert before == {file: file.read_bytes() for file in Path("run").rglob("*.json*")}


def test_a_tasks_code_and_data_count_and_other_files_do_not(tmp_path):
    def described(body):
        return fingerprint_run(tasks_in(task_variant(tmp_path, NOTE, body)), Noop, Fingerprinter())

    first = described("limit = 1")
    (tmp_path / "notes.txt").write_text("unrelated")
    assert described("limit = 1") == first != described("limit = 2")
    (tmp_path / "variant.csv").write_text("a,b")
    assert described("limit = 1") != first


@pytest.mark.parametrize(
    ("lacking", "said"), [("sources", "cannot be resumed"), ("fingerprint", "an earlier Deskwork")]
)
def test_a_run_with_no_digests_still_opens_and_is_not_resumed(command, shop, lacking, said):
    command(*shop)
    manifest = json.loads(Path("run/run.json").read_text())
    del manifest[lacking]
    Path("run/run.json").write_text(json.dumps(manifest))
    assert said in command(*shop, status=2).err
    assert command("report", "run", "--json").json["errors"] == 0


@pytest.mark.parametrize(
    ("owner", "now", "after_resuming"),
    [("harness", 2, 2), ("application", 2, 2), ("provider", 1, 2), ("checker", 1, 1)],
)
def test_only_the_infrastructures_faults_are_retried(command, shop, owner, now, after_resuming):
    Path(f"break-{owner}").touch()
    assert attempts(command(*shop, "--json", status=int(now == 1)).json) == [1, now, 1]
    resumed = command(*shop, "--json", status=int(after_resuming == 1)).json
    assert attempts(resumed) == [1, after_resuming, 1]


def test_retries_run_out_and_every_attempt_is_kept(command, shop):
    for number in range(5):
        Path(f"break-harness-{number}").touch()
    summary = command(*shop, "--json", status=1).json
    assert (attempts(summary), summary["errors"], summary["earlier_attempts"]) == ([1, 3, 1], 1, 2)
    kept = RunFolder.open(Path("run")).earlier_attempts()
    assert [(o.attempt, o.fault) for o in kept] == [(n, "harness: it broke") for n in (1, 2)]


@pytest.mark.desktop
def test_a_full_disk_stops_the_run_and_it_resumes_with_room(command, shop):
    whole = command(*shop, "--seeds=4", "--out=whole", "--json").json
    Path("small").mkdir()
    disk = ["--dev-bind", "/", "/", "--size", "150000", "--tmpfs", Path("small").resolve()]
    run = shlex.join([*COMMAND, *shop, "--seeds=4", "--out=small/run"])
    script = f"{run}; echo $?; cp -r small/run run"
    full = subprocess.run(["bwrap", *disk, "sh", "-c", script], capture_output=True, text=True)
    assert full.stdout == "1\n"
    assert "No space left on device" in full.stderr
    assert "give the same command with --out" in full.stderr
    assert "Traceback" not in full.stderr
    assert 0 < command("report", "run", "--json").json["unfinished"] < 12
    assert results(command(*shop, "--seeds=4", "--json").json) == results(whole)


def test_seeds_and_repeats_multiply_and_the_pace_is_reported(command, shop):
    summary = command(*shop, "--seeds=3-4", "--seed=3", "--repeats=2", "--jobs=3", "--json").json
    played = [(e["task"], e["seed"], e["repeat"]) for e in summary["episodes"]]
    assert len(set(played)) == len({e["folder"] for e in summary["episodes"]}) == 12
    assert {each[1:] for each in played} == {(3, 0), (3, 1), (4, 0), (4, 1)}
    assert summary["jobs"] == 3
    assert "episodes an hour" in command("report", "run").out


def test_too_many_episodes_are_refused_at_once(command, shop):
    assert "3,000,000 episodes" in command(*shop, "--repeats=1000000", status=2).err
    assert not Path("run").exists()


def test_seeds_are_a_count_or_a_list():
    assert read_seeds("3") == [0, 1, 2]
    assert read_seeds("7-9, 0") == [7, 8, 9, 0]
    for wrong in ("0", "", "5-1", "1,,2", "-1", "x", "0-99999999999"):
        with pytest.raises(UsageError, match="--seeds"):
            read_seeds(wrong)


@given(st.text("0123456789-, x", max_size=6))
def test_any_text_gives_seeds_or_a_plain_refusal(text):
    try:
        assert min(read_seeds(text)) >= 0
    except UsageError as error:
        assert "--seeds" in str(error)


@pytest.mark.browser
def test_a_job_on_a_website_is_not_played_over_once_it_has_acted(command):
    Path("shopper.py").write_text(
        "from deskwork import Fault\n"
        "class Shopper:\n"
        "    def act(self, instruction, seen):\n"
        "        if seen.effect: raise Fault('harness', 'it broke')\n"
        "        return {'type': 'wait', 'seconds': 0}\n"
    )
    with closing(Site()) as site:
        Path("jobs.json").write_text(json.dumps([{"goal": "Buy", "url": f"{site.url}/rows.html"}]))
        for _ in range(2):
            job = ["run", "web:jobs.json", "--agent=shopper.py:Shopper", "--out=run", "--json"]
            summary = command(*job, status=1).json
            assert (attempts(summary), summary["episodes"][0]["steps"]) == ([1], 1)


@pytest.mark.browser
def test_a_judge_that_had_not_answered_is_asked_on_resuming(command):
    with closing(Site()) as site, ModelServer() as judge:
        judge.script = lambda request: PASSED
        Path("jobs.json").write_text(json.dumps([{"goal": "See", "url": f"{site.url}/rows.html"}]))
        job = ["run", "web:jobs.json", "--agent=noop", "--out=run", "--json"]
        job += ["--judge=openai:j", "--base-url", judge.url]
        command(*job)
        next(Path("run").glob("episodes/*/verdicts.jsonl")).unlink()
        summary = command(*job).json
    assert (attempts(summary), summary["judged"], len(judge.requests)) == ([1], 1, 2)
