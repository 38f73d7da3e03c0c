"""The server for trainers, with real clients. Recorded screens are its lightest episodes."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest
from interop.serving import TOKEN, serving
from mcp import Client
from offline.records import tasks
from support import cli, eventually
from uv import find_uv_bin
from websockets.sync.client import connect as open_socket

import deskwork
from deskwork import Fault, UsageError
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.store.run_folder import RunFolder

pytestmark = pytest.mark.slow

BUY, TEA = "mind2web/buy", "mind2web/tea"
RIGHT, WRONG = {"type": "click", "x": 230, "y": 115}, {"type": "click", "x": 10, "y": 10}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    file = tmp_path_factory.mktemp("shop") / "shop.json"
    file.write_text(json.dumps(tasks()))
    return f"mind2web:{file}"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "run"


@pytest.fixture(scope="module")
def server(shop, run):
    with serving(shop, "--jobs=2", "--out", run) as served:
        yield served


@pytest.fixture
def served(server):
    yield server
    eventually(lambda: not server.status()["running"])


def stored(run, seed):
    """The outcome of the one episode with this seed, once it has one."""
    [file] = eventually(lambda: [*run.glob(f"episodes/*--seed{seed}--*/outcome.json")])
    return json.loads(file.read_text())


def test_an_episode_is_paid_once_and_recorded(served, run):
    with served.connect() as env:
        first = env.reset(BUY, 1)
        assert (first.observation["instruction"], first.reward) == ("Buy the green tea", None)
        assert first.picture[:2] == b"\xff\xd8" and "Buy" in first.observation["text"]
        [button] = [each for each in first.observation["elements"] if each["name"] == "Buy"]
        last = env.step(deskwork.actions.Click(element=button["id"]))
        assert (last.reward, last.done, last.metadata["status"]) == (1, True, "passed")
        with pytest.raises(UsageError, match="is over"):
            env.step(RIGHT)
        assert [*EpisodeFolder(run / "episodes" / env.state()["folder"]).steps()][1].action.element
    assert (stored(run, 1)["score"], stored(run, 1)["usage"]["cost"]) == (1, None)


def test_more_clients_than_places_take_turns_and_each_gets_its_own_result(served):
    async def rollout(seed):
        async with served.connect() as env:
            await env.reset(BUY, seed)
            assert served.status()["running"] <= 2
            last = await env.step(RIGHT if seed % 2 else WRONG)
            return last.metadata["seed"], last.reward

    async def group():
        return await asyncio.gather(*map(rollout, range(100, 112)))

    assert asyncio.run(group()) == [(seed, seed % 2) for seed in range(100, 112)]


def test_a_client_that_leaves_the_queue_costs_no_episode(served, run):
    async def give_up_waiting():
        async with served.connect() as env:
            waiting = asyncio.create_task(env.reset(BUY, 22))
            await asyncio.to_thread(eventually, lambda: served.status()["queued"])
            waiting.cancel()

    with served.connect() as one, served.connect() as two:
        one.reset(TEA, 20), two.reset(TEA, 21)
        asyncio.run(give_up_waiting())
        eventually(lambda: not served.status()["queued"])
    assert [stored(run, seed)["ending"] for seed in (20, 21)] == ["stopped"] * 2
    assert 22 not in [each.seed for each in RunFolder.open(run).planned()]


def test_a_killed_client_loses_its_episode_and_needs_no_unix_module(served, run):
    script = f"""
import os, sys
for name in ("fcntl", "resource", "pwd", "grp", "termios", "pty", "psutil"):
    sys.modules[name] = None
import deskwork
deskwork.connect({served.url!r}, {TOKEN!r}).reset({TEA!r}, 30)
print(*(name for name in sys.modules if name.startswith("deskwork.")), flush=True)
os.kill(os.getpid(), 9)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ).stdout
    assert {name.split(".")[1] for name in loaded.split()} == {"client", "core", "moved"}
    assert (stored(run, 30)["status"], stored(run, 30)["ending"]) == ("failed", "stopped")


def test_a_workers_crash_is_a_fault_of_its_own_episode_alone(served, run):
    with served.connect() as one, served.connect() as two:
        one.reset(BUY, 40), two.reset(BUY, 41)
        served.workers()[0].kill()
        with ThreadPoolExecutor() as threads:
            steps = [threads.submit(env.step, RIGHT) for env in (one, two)]
        [fault] = [step.exception() for step in steps if step.exception()]
        assert isinstance(fault, Fault) and "the worker was lost" in fault.message
        assert {stored(run, seed)["score"] for seed in (40, 41)} == {None, 1}
        one.reset(BUY, 42), two.reset(BUY, 43)
        assert [env.step(RIGHT).reward for env in (one, two)] == [1, 1]


def test_everything_but_health_needs_the_token(served):
    with httpx2.Client(base_url=served.url, trust_env=False) as stranger:
        assert stranger.get("/health").json() == {"status": "healthy"}
        for path in ("/reset", "/mcp", "/deskwork/tasks", "/guess/reset", "//reset"):
            assert stranger.post(f"{served.url}{path}", json={}).status_code == 401
        assert stranger.get(f"/{TOKEN}/list_environments").json() == ["deskwork"]
    with pytest.raises(UsageError, match="refused the token"):
        deskwork.connect(served.url, "guess").reset()
    assert served.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    ("message", "code", "words"),
    [
        ("{", "INVALID_JSON", "not valid JSON"),
        ("[]", "INVALID_JSON", "JSON object"),
        pytest.param(" " * (5 << 20), "INVALID_JSON", "too long", id="long"),
        ('{"type": "rest"}', "UNKNOWN_TYPE", "Nearest: reset"),
        ('{"type": "step", "data": {}}', "VALIDATION_ERROR", "No episode"),
        ('{"type": "reset", "data": {"task": "trap.py"}}', "VALIDATION_ERROR", "Unknown task"),
        ('{"type": "reset", "data": {"seed": "x"}}', "VALIDATION_ERROR", "seed"),
        ('{"type": "reset", "data": {"sead": 1}}', "VALIDATION_ERROR", "sead: no such field"),
        ('{"type": "reset", "data": {"index": 3}}', "VALIDATION_ERROR", "0 to 2"),
    ],
)
def test_a_bad_message_is_answered_and_the_connection_goes_on(served, message, code, words):
    with open_socket(f"ws{served.url[4:]}/{TOKEN}/ws", proxy=None) as socket:
        socket.send(message)
        error = json.loads(socket.recv())["data"]
        assert error["code"] == code and words in error["message"]
        socket.send('{"type": "state"}')
        assert json.loads(socket.recv())["data"]["step_count"] == 0


def test_over_plain_http_each_call_names_its_episode(served):
    post = served.http.post
    names = [post("/reset", json={"task": BUY}).json()["metadata"]["episode_id"] for _ in "ab"]
    assert post("/step", json={"action": RIGHT}).status_code == 400
    for name, action, reward in zip(names, (WRONG, [RIGHT]), (0, 1), strict=True):
        assert post("/step", json={"episode_id": name, "action": action}).json()["reward"] == reward
    assert served.http.get("/state", params={"episode_id": names[0]}).json()["step_count"] == 1


def test_openenvs_own_client_and_task_routes(served, tmp_path):
    # It wants an older MCP than ours, so it gets a folder of its own. Its web pages are left out.
    install = [find_uv_bin(), "pip", "install", "-q", "-p", sys.executable, "--target", tmp_path]
    subprocess.run([*install, "--no-deps", "openenv==0.10.0"], check=True)
    subprocess.run([*install, "fastmcp==3.4.17"], check=True)
    script = f"""
from openenv.core import GenericEnvClient
from openenv.core.env_server.types import State
with GenericEnvClient({served.url!r}, headers={served.headers!r}).sync() as env:
    print(env.reset(split="all", index=1, seed=50, episode_id="mine").observation["instruction"])
    last, state = env.step({RIGHT} | {{"metadata": {{}}}}), State(**env.state())
    print(last.reward, last.done, state.episode_id, state.step_count)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert printed == "Buy the green tea\n1.0 True mine 1\n"

    def ask(route, **query):
        return served.http.post(f"/deskwork/{route}", json={"split": "all", **query}).json()

    assert served.http.get("/deskwork/splits").json()[0]["name"] == "all"
    assert (ask("num_tasks"), ask("task", index=1)["task"]["id"]) == ({"num_tasks": 3}, BUY)
    assert ask("task_range", start=1)["tasks"] == ask("tasks")["tasks"][1:]
    assert "Unknown split" in ask("tasks", split="tset")["detail"]
    assert "screenshot" in served.http.get("/schema").json()["observation"]["properties"]


def test_each_mcp_client_has_its_own_episode_which_ends_with_it(served, run):
    async def converse():
        url = f"{served.url}/{TOKEN}/mcp"
        async with Client(url) as one, Client(url) as two:
            assert BUY in (await one.call_tool("tasks")).content[0].text
            assert (await one.call_tool("look")).is_error
            text, picture = (await one.call_tool("start", {"task": BUY, "seed": 60})).content
            assert "Buy the green tea" in text.text and picture.mime_type == "image/jpeg"
            await two.call_tool("start", {"task": TEA, "seed": 61})
            assert "passed" in (await one.call_tool("act", {"action": [RIGHT]})).content[0].text

    asyncio.run(converse())
    assert [stored(run, seed)["steps"] for seed in (60, 61)] == [1, 0]


def test_with_no_record_a_silent_client_loses_its_place_and_nothing_is_written(shop, tmp_path):
    options = ("--no-record", "--idle-seconds=1", "--jobs=1")
    with serving(shop, *options, cwd=tmp_path) as served, served.connect() as silent:
        silent.reset(TEA)
        with served.connect() as env:
            assert "Buy" in env.reset(BUY).observation["instruction"]
        with pytest.raises(UsageError, match="idle too long"):
            silent.step(RIGHT)
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_when_the_server_ends_its_episodes_are_scored_and_nothing_is_left(how, shop, tmp_path):
    with serving(shop, "--out", tmp_path) as served, served.connect() as env:
        env.reset(TEA, 70)
        started = served.descendants()
        getattr(served.process, how)()
        assert stored(tmp_path, 70)["ending"] == "stopped"
        with pytest.raises(Fault, match="no connection"):
            env.step(RIGHT)
    eventually(lambda: not any(map(is_alive, started)))


@pytest.mark.parametrize(("lost", "status"), [("server", "failed"), ("worker", "error")])
def test_the_shells_episode_has_an_outcome_whichever_process_is_lost(lost, status, tmp_path):
    (tmp_path / "one.json").write_text(json.dumps(tasks()[:1]))
    start = ("drive", "start", "mind2web:one.json", "--out=run", f"--name=lost-{lost}")
    assert cli(*start, cwd=tmp_path).returncode == 0
    everyone = psutil.process_iter(["cwd", "cmdline"])
    ours = [p for p in everyone if p.info["cwd"] == str(tmp_path)]
    [server] = [p for p in ours if "deskwork.server.daemon" in p.info["cmdline"]]
    [worker] = {*server.children(recursive=True)} - {*server.children()}
    (server if lost == "server" else worker).kill()
    [file] = eventually(lambda: [*tmp_path.glob("run/episodes/*--seed0/outcome.json")])
    assert json.loads(file.read_text())["status"] == status
    eventually(lambda: not any(map(is_alive, ours)))


def test_the_shells_episode_may_have_no_time_limit(tmp_path):
    (tmp_path / "one.json").write_text(json.dumps(tasks()[:1]))
    start = ("drive", "start", "mind2web:one.json", "--max-seconds=inf", "--name=endless")
    started = cli(*start, cwd=tmp_path)
    assert started.returncode == 0, started.stderr
    assert "episode is over" in cli("drive", "finish", "--name=endless").stdout


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_on_ray_a_lost_actor_is_a_fault_and_the_record_comes_back(shop, tmp_path):
    with serving(shop, "--ray", "--out", tmp_path) as served, served.connect() as env:
        env.reset(BUY, 80)
        [actor] = [p for p in served.descendants() if p.name().startswith("ray::Worker")]
        actor.kill()
        with pytest.raises(Fault, match="the worker was lost"):
            env.step(RIGHT)
        env.reset(BUY, 81)
        assert env.step(RIGHT).reward == 1
    [(_, lost), (folder, passed)] = RunFolder.open(tmp_path).outcomes()
    assert (lost.status, passed.status) == ("error", "passed")
    assert len([*EpisodeFolder(folder).steps()]) == 2


@pytest.mark.parametrize(
    ("flags", "words"), [(["--jobs=2"], "with --http"), (["--http=x"], "like 8000")]
)
def test_a_wrong_call_is_refused(shop, flags, words):
    done = cli("serve", shop, *flags)
    assert done.returncode == 2 and words in done.stderr
