"""What a Ray worker is sent is enough. benchmarks/scale_ray.py tries a real cluster."""

import os
import pickle
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from offline.records import write_json
from support import FORM

from deskwork import Fault, UsageError
from deskwork.cli import app
from deskwork.core.agent import AgentOptions
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import Outcome
from deskwork.runs import bundle
from deskwork.runs.cluster import connected
from deskwork.runs.settings import RunSettings
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.suites.bundle import MAX_BUNDLE_BYTES, Bundle
from deskwork.suites.selection import select

WORKER = """
import pickle, sys
settings, *entries = (unpack() for unpack in pickle.load(sys.stdin.buffer))
print(settings.agent_class().word, *(entry.id for entry in entries))
print(*sorted(file.name for file in entries[0].source.parent.glob("*.*")))
print(entries[1].spool.read(entries[1].places[0]).confirmed_task)
"""


@pytest.mark.desktop
@pytest.mark.parametrize("agent", ["far_agent.py:Far", "far_agent:Far"])
def test_tasks_and_agents_arrive_where_their_files_are_not(tmp_path, monkeypatch, agent):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(home)
    monkeypatch.setattr(sys, "path", [*sys.path])
    for file in FORM.parent.glob("form.*"):
        shutil.copy(file, home)
    Path("far_words.py").write_text("WORD = 'hello'")
    Path("far_agent.py").write_text(
        "from pathlib import Path\nfrom far_words import WORD\nclass Far:\n"
        " word = WORD + (Path(__file__).parent / 'prompt.txt').read_text()\n"
        " def act(self, task, seen): ..."
    )
    Path("prompt.txt").write_text("!")
    Path("private.env").write_text("KEY=1")
    settings = RunSettings(agent, AgentOptions(), EnvOptions(), Limits())
    entries = select(["form.py", write_json(home)])[:2]
    settings.check(entries)
    sent = pickle.dumps([bundle.pack_settings(settings), *(entry.pack() for entry in entries)])
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(home)
    env = os.environ | {"DESKWORK_HOME": str(tmp_path / "cache")}
    said = subprocess.check_output([sys.executable, "-c", WORKER], input=sent, env=env)
    assert said.decode().splitlines() == [
        "hello! desktop/form mind2web/tea",
        "far_agent.py far_words.py form.html form.py",
        "Search for extra large green tea",
    ]


def test_too_much_to_send_is_refused(tmp_path):
    with (big := tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BUNDLE_BYTES + 1)
    with pytest.raises(UsageError, match="over 50 MB"):
        Bundle.of(tmp_path, [big])


def test_what_comes_back_stays_in_its_folder(tmp_path):
    folder = EpisodeFolder(tmp_path / "episode")
    folder.receive({"logs/a.log": b"kept", "../out": b"lost"}, Outcome(task="a", seed=0))
    assert folder.contents().keys() == {"logs/a.log", "outcome.json"}
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("given", "address"),
    [
        (["--ray", "demo"], ""),
        (["demo", "--ray"], ""),
        (["--ray", "head:6379", "demo"], "head:6379"),
    ],
)
def test_ray_takes_an_address_or_none(given, address):
    run = typer.main.get_command(app).commands["run"]
    read = run.make_context("run", given).params
    assert (read["ray"], [*read["tasks"]]) == (address, ["demo"])


def test_an_address_where_no_cluster_listens_is_named_at_once(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(Fault, match=f"Cannot reach Ray at {address}"), connected(address):
            pass
