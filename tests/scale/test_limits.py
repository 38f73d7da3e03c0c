"""Every phase ends in time, and a runaway ends its own episode and nothing else."""

import psutil
import pytest
from scale.bare import bare_env, episode
from support import NOTE, eventually, task_variant

from deskwork import Fault

pytestmark = pytest.mark.desktop

SPIN = "\n    while True: pass"
GREED = "kept = b'x' * (400 << 20); __import__('time').sleep(60)"


@pytest.mark.parametrize(
    ("method", "limit", "fault"),
    [
        ("prepare(self, desk)", "max_start_seconds", "application: starting"),
        ("goal(self)", "max_action_seconds", "task: the instruction"),
        ("check(self, desk)", "max_check_seconds", "checker: the check"),
    ],
)
def test_a_phase_that_hangs_is_a_named_error(tmp_path, method, limit, fault):
    env = bare_env(task_variant(tmp_path, NOTE, f"def {method}:{SPIN}"))
    if "start" not in limit:
        env.start()
    before = {child.pid for child in psutil.Process().children()}
    outcome = episode(tmp_path / "episode", env, **{limit: 0.5}).run()
    assert (outcome.status, outcome.fault) == ("error", f"{fault} took more than 0.5 s")
    assert "line" in (tmp_path / "episode/logs/fault.log").read_text()
    eventually(lambda: {child.pid for child in psutil.Process().children()} <= before)


def test_an_action_that_hangs_is_a_named_error(tmp_path):
    class Patient:
        def act(self, instruction, seen):
            return {"type": "wait", "seconds": 30}

    outcome = episode(tmp_path, bare_env(), Patient, max_action_seconds=2).run()
    assert outcome.fault == "harness: action 1 took more than 2 s"


def running(env, command):
    """An agent that runs one command, as it would in a terminal, and then waits."""

    class Runaway:
        def act(self, instruction, seen):
            if not env.used:
                env.used.add("type")
                env.desk.run(command, check=False)
                return {"type": "wait", "seconds": 0}
            return {"type": "done"}

    return Runaway


@pytest.mark.parametrize(
    ("limit", "command", "said"),
    [
        ({"max_memory": 0.25}, ["python", "-c", GREED], "0.25 GB of memory"),
        ({"max_processes": 50}, "for n in {1..80}; do sleep 60 & done; wait", "50 processes"),
    ],
)
def test_a_runaway_ends_its_own_episode_which_is_still_checked(tmp_path, limit, command, said):
    env = bare_env(**limit)
    outcome = episode(tmp_path, env, running(env, command)).run()
    assert (outcome.status, outcome.ending) == ("failed", "sandbox_limit")
    assert outcome.fault == f"agent: the sandbox went over its limit of {said}"


def test_memory_that_processes_share_counts_once():
    sharing = "import os, time; kept = b'x' * (90 << 20); os.fork(); os.fork(); time.sleep(1.5)"
    with bare_env(max_memory=0.25) as env:
        env.desk.run(["python", "-c", sharing])
        assert env.session.passed_limit() is None


def test_an_application_that_passes_a_limit_by_itself_is_a_fault(tmp_path):
    body = f"def prepare(self, desk): desk.run(['python', '-c', {GREED!r}])"
    with pytest.raises(Fault, match=r"application: .* 0.25 GB"):
        bare_env(task_variant(tmp_path, NOTE, body), max_memory=0.25).start()


def test_an_agent_that_fills_a_folder_and_so_breaks_the_check_has_failed(tmp_path):
    body = "def check(self, desk): return [Check('it runs', desk.run('date > $XDG_RUNTIME_DIR/a'))]"
    env = bare_env(task_variant(tmp_path, NOTE, body))
    filling = running(env, "cat /dev/zero > $XDG_RUNTIME_DIR/zeros")
    outcome = episode(tmp_path / "episode", env, filling).run()
    assert (outcome.status, outcome.fault) == ("failed", "agent: /run/user/1000 is full")


def test_every_folder_that_can_be_written_has_a_size():
    listing = "df --all --output=size,target | tail -n +2 | while read size place; do "
    listing += '[ -d "$place" -a -w "$place" ] && echo $size; done; true'
    with bare_env() as env:
        kilobytes = [int(size) for size in env.desk.run(listing).stdout.split() if size != "-"]
        env.desk.run(["python", "-c", "import os; os.openpty(); open('/dev/null', 'w').write('x')"])
    assert 4 << 20 < sum(kilobytes) < 5 << 20
