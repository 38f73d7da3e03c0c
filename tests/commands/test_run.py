"""`run`, `tasks` and `report`."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image
from support import COMMAND, FORM, NOTE, cli, cli_json, eventually, task_variant

import deskwork

OWN_AGENT = """
import os

class Mine:
    def act(self, instruction, seen):
        print("thinking aloud")
        os.system("echo from a child")
        if seen.effect:
            return {"type": "done", "answer": "[bold]written"}
        word = instruction.split()[1]
        return {"type": "python", "code": f"open('note.txt', 'w').write({word!r})"}

class Coder(Mine):
    needs = {"python"}

class Stuck:
    def act(self, instruction, seen):
        open("thinking", "a").write(".")
        __import__("time").sleep(600)

class Mute: ...
"""


@pytest.fixture
def here(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_AGENT)
    return tmp_path


@pytest.mark.desktop
def test_a_users_agent_runs_and_its_run_folder_is_whole(here):
    summary = cli_json(
        "run", NOTE, "--agent=mine:Mine", "--seed=1", "--seed=2", "--jobs=2", cwd=here
    )
    assert summary["success_rate"] == 1
    assert [(e["seed"], e["steps"], e["code_used"]) for e in summary["episodes"]] == [
        (1, 2, True),
        (2, 2, True),
    ]
    run = Path(summary["run"])
    assert run.parent == here / "runs"
    manifest = json.loads((run / "run.json").read_text())
    assert manifest["format"] == 1
    assert {"deskwork", "chromium"} <= manifest["versions"].keys()
    folder = Path(summary["episodes"][0]["folder"])
    steps = [json.loads(line) for line in (folder / "steps.jsonl").read_text().splitlines()]
    assert [step["action"] and step["action"]["type"] for step in steps] == [None, "python", "done"]
    assert all(Image.open(folder / step["screenshot"]).size == (1920, 1080) for step in steps)
    assert "echo" not in (folder / "instruction.txt").read_text()
    assert cli_json("report", run) == summary
    assert "with code actions: 2 of 2" in cli("report", run).stdout


@pytest.mark.desktop
def test_noop_fails_and_the_command_still_succeeds(tmp_path):
    done = cli("run", NOTE, "--agent=noop", cwd=tmp_path)
    assert done.returncode == 0
    assert "Success: 0 of 1 (0%), errors: 0" in done.stdout


@pytest.mark.desktop
def test_follow_is_the_default_and_reads_the_verbose_instruction(tmp_path):
    assert cli_json("run", NOTE, cwd=tmp_path)["success_rate"] == 1
    assert cli_json("run", NOTE, "--instruction=abstract", cwd=tmp_path)["success_rate"] == 0


@pytest.mark.desktop
def test_a_checks_name_stays_text_in_the_table(tmp_path):
    body = r"def check(self, desk): return [Check('[/red] \x1b[2J', False)]"
    table = cli("run", task_variant(tmp_path, NOTE, body), "--agent=noop", cwd=tmp_path).stdout
    assert "[/red]" in table
    assert "\x1b" not in table


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "dagster/materialise-one-aset"], "Nearest: dagster/materialize-one-asset"),
        (["run", "mend-notebook"], "Nearest: jupyter/mend-notebook"),
        (["run", "demo", "--agent=folow"], "Nearest: follow"),
        (["run", "demo", "--agent=mine:Mien"], "Nearest: Mine"),
        (["run", "demo", "--agent=nowhere:Agent"], "No module named 'nowhere'"),
        (["run", "demo", "--agent=mine:Mute"], "act(self, instruction, seen)"),
        (["run", "demo", "--agent=mine:Coder", "--no-code"], "needs python actions"),
        (["run", "demo", "--instruction=long"], "'abstract' or 'verbose'"),
        (["run", "demo", "--size=big"], "1920x1080"),
        (["run", "demo", "--jobs=0"], "--jobs"),
        (["run", "demo", "--out=."], "not an empty folder"),
        (["run", "missing.py"], "There is no file"),
        (["run", "mine.py"], "no subclass of deskwork.Task"),
        (["run", "miniwob/click-test", "--agent=reference"], "no reference solution"),
        (["prove", "miniwob/click-test"], "no reference solution"),
        (["tasks", "miniwob/clik-button"], "Nearest: miniwob/click-button"),
        (["setup", "dagstr"], "Nearest: dagster"),
        (["report", "."], "not a run folder"),
    ],
)
def test_a_wrong_call_names_its_cause_and_starts_nothing(here, arguments, said):
    done = cli(*arguments, "--json", cwd=here)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
    assert not (here / "runs").exists()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("stage = 'procesing'", "Nearest: processing"),
        ("apps = 'dbt'", "must be a tuple"),
        ("apps = ('jupiter',)", "Nearest: jupyter"),
        ("def goal(self) return", "SyntaxError"),
        ("limit = 1 / 0", "line 6: ZeroDivisionError"),
    ],
)
def test_a_broken_task_file_is_named_with_its_fault(tmp_path, body, said):
    with pytest.raises(deskwork.UsageError, match=said) as raised:
        deskwork.task(task_variant(tmp_path, NOTE, body))
    assert "variant.py" in str(raised.value)


def test_task_takes_only_a_name_for_one_task():
    with pytest.raises(deskwork.UsageError, match="Choose one: dbt/"):
        deskwork.task("dbt")


@pytest.mark.slow
def test_selections():
    everything = cli_json("tasks")
    assert everything[0].keys() >= {"id", "apps", "stage", "interface", "runnable", "why"}
    demo = [(task["apps"], task["runnable"]) for task in cli_json("tasks", "demo")]
    assert sorted(demo) == [(["dagster"], True), (["dbt"], True), (["jupyter"], True)]
    assert sorted(task["id"] for task in cli_json("tasks", "orchestration", "dagster")) == sorted(
        t["id"] for t in everything if t["stage"] == "orchestration" or "dagster" in t["apps"]
    )


@pytest.mark.desktop
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_the_harness_leaves_no_process(here, ending):
    arguments = ["run", str(FORM), "--agent=mine:Stuck", "--seed=1", "--seed=2", "--out=run"]
    with subprocess.Popen([*COMMAND, *arguments, "--jobs=2"], cwd=here) as harness:
        try:
            eventually(lambda: (here / "thinking").exists(), 300)
            started = psutil.Process(harness.pid).children(recursive=True)
        finally:
            harness.send_signal(ending)
    assert harness.returncode == (130 if ending == signal.SIGINT else -ending)
    assert len(started) > 10
    eventually(lambda: not any(map(is_alive, started)))
    assert cli_json("report", here / "run")["errors"] == 2


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_help_imports_nothing_heavy():
    code = "import sys, deskwork.cli; print({'pydantic', 'PIL', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
