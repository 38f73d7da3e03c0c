"""A score means one thing: whose failure is `failed`, and whose is `error`."""

import json
from pathlib import Path

import psutil
import pytest
from support import FORM, NOTE, cli_json, eventually, task_variant

import deskwork

pytestmark = pytest.mark.desktop


def episode(tmp_path, task, *options, status):
    summary = cli_json(
        "run", task, "--out", tmp_path / "run", "--retries=0", *options, status=status
    )
    [found] = summary["episodes"]
    if found["status"] == "error":
        assert found["score"] is None
        assert summary["success_rate"] is None
        assert summary["errors"] == 1
    return found


def log(found, name):
    return Path(found["folder"], "logs", f"{name}.log").read_text()


def agent(tmp_path, *actions):
    file = tmp_path / "scripted.py"
    file.write_text(
        "class Scripted:\n"
        f"    actions = {[*actions, {'type': 'done'}]!r}\n"
        "    def act(self, instruction, seen): return self.actions.pop(0)\n"
    )
    return f"--agent={file}:Scripted"


def test_an_application_that_will_not_start_is_an_error_with_its_log(tmp_path):
    body = """
        def prepare(self, desk):
            desk.serve("db", ["python", "-c", "exit('no such volume')"], port=8000)
            desk.open_page("http://localhost:8000/")
    """
    found = episode(tmp_path, task_variant(tmp_path, NOTE, body), "--agent=noop", status=1)
    assert found["fault"].startswith("application: db exited with status 1")
    assert "no such volume" in found["fault"]
    assert "no such volume" in log(found, "db")


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("def check(self, desk): return 1 / 0", "checker: ZeroDivisionError"),
        ("def check(self, desk): return []", "checker: TypeError"),
        ("def prepare(self, desk): raise KeyError('x')", "task: KeyError"),
        ("def draw(self): raise KeyError('x')", "task: KeyError"),
    ],
)
def test_a_crash_in_a_tasks_code_is_an_error_with_its_traceback(tmp_path, body, fault):
    found = episode(tmp_path, task_variant(tmp_path, NOTE, body), "--agent=noop", status=1)
    assert found["fault"].startswith(fault)
    assert "Traceback" in log(found, "fault")


@pytest.mark.parametrize("victim", ["http.server", "Xvfb", "."])
def test_what_the_agent_kills_is_its_own_failure(tmp_path, victim):
    code = (
        "import os\n"
        "for pid in sorted(int(name) for name in os.listdir('/proc') if name.isdigit()):\n"
        "    try:\n"
        f"        if pid != os.getpid() and {victim!r} in open(f'/proc/{{pid}}/cmdline').read():\n"
        "            os.kill(pid, 9)\n"
        "    except OSError: pass\n"
    )
    body = "def check(self, desk): return [*super().check(desk), Check('never', False)]"
    task = task_variant(tmp_path, FORM, body)
    found = episode(tmp_path, task, agent(tmp_path, {"type": "python", "code": code}), status=0)
    assert (found["status"], found["score"], found["code_used"]) == ("failed", 0, True)
    assert found["fault"].startswith("agent: ")


@pytest.mark.parametrize(
    ("victim", "owner"),
    [("http.server", "application"), ("Xvfb", "harness"), ("--start-maximized", "harness")],
)
def test_what_dies_by_itself_is_a_fault(victim, owner):
    with deskwork.task(FORM) as env:
        inside = psutil.Process(env.session.sandbox.pid).children(recursive=True)
        next(process for process in inside if victim in " ".join(process.cmdline())).kill()
        eventually(env.session.ended)
        with pytest.raises(deskwork.Fault, match=r"SIGKILL|status") as raised:
            env.observe()
    assert raised.value.owner == owner


def test_an_agent_that_crashes_has_failed_and_its_traceback_is_kept(tmp_path):
    (tmp_path / "bad.py").write_text("class Bad:\n    def act(self, instruction, seen): 1 / 0\n")
    found = episode(tmp_path, NOTE, f"--agent={tmp_path}/bad.py:Bad", status=0)
    assert (found["status"], found["ending"]) == ("failed", "agent_crash")
    assert "ZeroDivisionError" in log(found, "agent")


def test_an_agent_that_hangs_is_cut_off_and_checked(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\nclass Slow:\n    def act(self, instruction, seen): time.sleep(9999)\n"
    )
    found = episode(tmp_path, NOTE, f"--agent={tmp_path}/slow.py:Slow", "--max-seconds=1", status=0)
    assert (found["status"], found["ending"]) == ("failed", "time_limit")


def test_an_episode_that_hits_its_limit_is_still_checked(tmp_path):
    found = episode(tmp_path, NOTE, "--agent=reference", "--max-steps=1", status=0)
    assert (found["status"], found["ending"]) == ("passed", "step_limit")


def test_malformed_actions_are_recorded_and_the_episode_goes_on(tmp_path):
    found = episode(tmp_path, NOTE, agent(tmp_path, {"type": "fly"}, 7), status=0)
    lines = Path(found["folder"], "steps.jsonl").read_text().splitlines()
    steps = [json.loads(line) for line in lines]
    assert [bool(step["error"]) for step in steps] == [False, True, True, False]
    assert steps[2]["action"] == {"malformed": "7"}
    assert (found["status"], found["steps"]) == ("failed", 3)


KEY = {"type": "type", "text": "x"}


def test_a_check_that_the_agent_breaks_is_its_failure(tmp_path):
    body = "def check(self, desk): return [Check('listed', desk.run('ls ~').stdout, kind='goal')]"
    with deskwork.task(task_variant(tmp_path, NOTE, body), size=(640, 480)) as env:
        env.step({"type": "type", "text": "mkdir d; cd d; chmod 000 ~\n"})
        eventually(lambda: not env.evaluate().passed and "denied" in env.evaluate().checks[0].found)
        env.desk.run("chmod 700 ~", cwd="/")
        env.task.check = lambda desk: 1 / 0
        assert env.evaluate().score == 0
        assert "ZeroDivisionError" in env.damage


@pytest.mark.parametrize("check", ["1 / 0", "desk.run('sleep 600')"])
def test_a_check_that_also_breaks_untouched_is_an_error(tmp_path, check):
    task = task_variant(tmp_path, NOTE, f"def check(self, desk): {check}")
    found = episode(tmp_path, task, agent(tmp_path, KEY), "--max-check-seconds=3", status=1)
    assert (found["fault_owner"], found["steps"]) == ("checker", 2)


def test_a_check_that_the_agent_makes_endless_is_its_failure(tmp_path):
    body = "def check(self, desk): return [Check('read', desk.run('cat x', check=False).stdout)]"
    fifo = agent(tmp_path, {"type": "python", "code": "import os; os.mkfifo('x')"})
    task = task_variant(tmp_path, NOTE, body)
    found = episode(tmp_path, task, fifo, "--max-check-seconds=10", status=0)
    assert (found["status"], found["fault_owner"]) == ("failed", "agent")


def test_a_look_that_the_agent_breaks_is_its_failure():
    with deskwork.task(NOTE, size=(640, 480)) as env:
        env.desk.write("note.txt", env.task.word)
        env.step(KEY)
        env.session.desktop.close()
        assert "broken" in env.step(KEY).error
        assert env.finished
        assert env.evaluate().score == 0


def test_a_sandbox_that_ends_is_never_the_agents_doing():
    with deskwork.task(NOTE, size=(640, 480)) as env:
        env.step(KEY)
        psutil.Process(env.session.sandbox.pid).children()[0].kill()
        with pytest.raises(deskwork.Fault, match="sandbox has ended"):
            env.observe()
