"""Events, sources, sizes, limits and lazy servers, on a real desktop."""

import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from interop.serving import serving
from PIL import Image
from support import TASKS, cli_json, eventually, run_code, task_variant

import deskwork
from deskwork.core.options import EnvOptions, Limits
from deskwork.runs.driven import new_episode, new_run
from deskwork.suites.selection import select_one

pytestmark = pytest.mark.desktop

JOB = TASKS / "long_job.py"
SMALL = EnvOptions(size=(640, 480))
# It tries the port first, as Jupyter does, and is slow to bind it for good.
SLOW_SERVER = """
import asyncio, socket, time
socket.create_server(("127.0.0.1", 8301)).close()
time.sleep(0.5)
async def greet(reader, writer):
    writer.write(b"hello")
    writer.close()
async def serve():
    await (await asyncio.start_server(greet, HOST, 8301, backlog=500)).serve_forever()
asyncio.run(serve())
"""
CALLER = """
import socket, time
calls = []
for _ in range(150):
    calls.append(socket.create_connection(("127.0.0.1", 8301), 60))
    time.sleep(0.01)
print({call.recv(5) for call in calls})
"""


def bare(task=JOB):
    env = deskwork.task(task, size=(640, 480))
    env.has_screen = False
    return env


def python(code):
    return {"type": "python", "code": code}


def test_news_reaches_the_agent_is_stored_and_survives_a_regrade(tmp_path):
    entry = select_one(f"{JOB}@1")
    run = new_run("test", [entry], SMALL, Limits(), tmp_path / "run")
    episode = new_episode(entry, 0, run, SMALL, Limits())
    try:
        first = episode.start()
        assert "Notification" not in episode.step({"type": "wait", "seconds": 0}).text
        # Code that fails has changed the state all the same.
        seen = episode.step(python("open('draft.txt', 'w').write('x'); 1 / 0"))
        notice = "Notification: New mail from Ana Silva: Re: March"
        assert seen.error and seen.text.startswith(notice) and notice in seen.effect
        corners = [Image.open(io.BytesIO(s.screenshot)).getpixel((616, 440)) for s in (first, seen)]
        assert corners[1] == pytest.approx((0x26, 0x29, 0x2E), abs=12) != corners[0]

        asking = "import os; os.mkdir('questions'); [open(f'questions/{n}', 'w') for n in 'ab']"
        seen = episode.step([python(asking), {"type": "wait", "seconds": 0}])
        assert seen.text.count("Ana has answered") == 1 and "New mail" not in seen.text
        assert episode.env.desk.files("answers") == ["0", "1"]
        assert not episode.env.desk.has_started("wiki")

        episode.step(python(f"open('report.txt', 'w').write('{episode.env.task.word} X')"))
        episode.step([{"type": "wait", "seconds": 0}] * 5)
    finally:
        episode.abandon()
        run.close()
    outcome = episode.outcome
    assert (outcome.status, outcome.ending, outcome.steps) == ("passed", "step_limit", 7)
    happened = [("the correction", 2), ("the answer", 3), ("the answer", 3)]
    assert [(event.name, event.step) for event in outcome.events] == happened
    assert [len(step.events) for step in episode.folder.steps()][:5] == [0, 0, 1, 2, 0]
    assert "Reports say" not in (episode.folder.path / "steps.jsonl").read_text()

    summary = cli_json("regrade", tmp_path / "run", "--out", tmp_path / "again")
    assert (summary["passed"], summary["not_regraded"]) == (1, {})
    stored = json.loads(next(tmp_path.glob("again/episodes/*/outcome.json")).read_text())
    assert stored["task"] == "desktop/long-job@1"
    assert [(event["name"], event["step"]) for event in stored["events"]] == happened
    mail = {"place": "mail", "says": "with an X", "after": "the correction"}
    assert stored["checks"][2]["source"] == [mail]


def test_the_server_offers_the_splits_and_keeps_each_tasks_step_limit(tmp_path):
    arguments = JOB, TASKS / "note.py", "--jobs=1", "--size=640x480", "--out", tmp_path
    with serving(*arguments) as served, served.connect() as env:
        splits = [each["name"] for each in served.http.get("/deskwork/splits").json()]
        limits = {split: [task["max_steps"] for task in env.tasks(split)] for split in splits}
        assert limits == {"all": [7, 100], "test": [7], "train": [100]}
        env.reset(split="test")
        last = env.step([{"type": "wait", "seconds": 0}] * 8)
        assert (last.metadata["step_count"], last.metadata["truncated"]) == (7, True)
    config = json.loads((tmp_path / "run.json").read_text())["config"]
    assert config["task_limits"] == {"desktop/long-job": {"max_steps": 7}}


def test_an_event_that_the_agent_breaks_is_no_error_and_happens_once_it_can():
    with bare() as env:
        # The `when` finds a folder, and then the `then` does.
        run_code(env, "import os; os.mkdir('draft.txt'); os.mkdir('mail.txt')")
        run_code(env, "import os; os.rmdir('draft.txt'); open('draft.txt', 'w').write('x')")
        assert not env.desk.happened("the correction")
        assert env.evaluate().score == 0 and "'the correction' could not happen" in env.damage
        assert "New mail" in env.step(python("import os; os.rmdir('mail.txt')")).text
        assert env.desk.read_text("mail.txt") == "Sign it with an X.\n"
        with pytest.raises(ValueError, match="no event 'the corection'"):
            env.desk.happened("the corection")


def test_an_event_does_not_run_the_agents_settings(tmp_path):
    body = """
    def events(self):
        from deskwork import Event
        return [Event("news", lambda d: True, lambda d: d.run("bash -lc 'touch news'"))]
    """
    with bare(task_variant(tmp_path, JOB, body)) as env:
        run_code(env, "open('.bash_profile', 'w').write('touch ~/planted')")
        assert {"news", "planted"} & {*env.desk.files("")} == {"news"}


@pytest.mark.parametrize("host", ["127.0.0.1", None])
def test_a_lazy_server_refuses_no_connection_while_it_starts(host):
    with bare() as env, ThreadPoolExecutor() as pool:
        server = SLOW_SERVER.replace("HOST", repr(host))
        env.desk.serve("slow", ["python3", "-c", server], port=8301, lazy=True)
        assert not env.desk.has_started("slow") and not env.session.ended()
        calling = pool.submit(run_code, env, CALLER)
        assert env.desk.await_port(8301) == "slow"
        assert calling.result() == "{b'hello'}"


def test_a_lazy_server_brings_its_daemon_and_is_guarded_as_any_other():
    with bare() as env:
        env.desk.serve("broken", "echo No licence.; exit 3", port=8302, lazy=True)
        assert env.evaluate().has_kinds and env.damage is None
        assert not env.desk.has_started("indexer")
        assert "Reports" in env.desk.http(8300, "/rules")
        eventually(lambda: "indexed" in env.desk.files("/tmp"))

        run_code(
            env,
            "import os; os.system('kill $(grep -ls http.serve[r] /proc/*/cmdline | cut -d/ -f3)')",
        )
        eventually(env.session.ended)
        [check] = env.evaluate().checks
        assert check.found == "wiki was stopped by SIGTERM"
        calling = "import socket; print(socket.socket().connect_ex(('127.0.0.1', 8300)))"
        eventually(lambda: run_code(env, calling) == "111")
        with pytest.raises(deskwork.Fault, match=r"broken exited with status 3.*No licence"):
            env.desk.await_port(8302)


def test_it_proves_and_its_smaller_size_by_the_reference_alone(tmp_path):
    proofs = cli_json("prove", JOB, f"{JOB}@1", "--again", "--jobs=1", "--out", tmp_path / "run")
    assert [(proof["proved"], proof["warnings"]) for proof in proofs] == [(True, [])] * 2
    played = [json.loads(f.read_text())["task"] for f in tmp_path.glob("run/*/*/outcome.json")]
    assert sorted(played) == ["desktop/long-job"] * 5 + ["desktop/long-job@1"]


@pytest.mark.parametrize(
    ("source", "objection"),
    [
        ("()", "must name its source, and these do not: ['more']"),
        ("Source.instruction('Be brief')", "'Be brief' is not in the instruction"),
        ("Source('post', 'an X', lambda d: d.read_text('mail.txt'))", "post cannot be read"),
        ("Source('a note', 'answered', after='the answer')", "'the answer' does not happen"),
        # Words that only the reference wrote, for a check that is made only afterwards.
        (
            "Source('it', 'X', lambda d: d.run('cat r*; :').stdout)"
            " if desk.happened('the correction') else Source.instruction('Write')",
            "'X' is not in it at the start",
        ),
    ],
)
def test_a_source_that_is_not_there_does_not_prove(tmp_path, source, objection):
    body = f"""
    def check(self, desk):
        from deskwork import Source
        return [*super().check(desk), Check("more", True, "", "", "guard", source={source})]
    """
    task = task_variant(tmp_path, JOB, body)
    [proof] = cli_json("prove", task, "--again", cwd=tmp_path, status=1)
    assert objection in proof["why"]
