"""The tutorial's commands, in their order. A local site and a scripted model stand in."""

import csv
import re
import shlex
import subprocess
import zipfile
from pathlib import Path

import pyarrow.parquet
import pytest
from agents.scripted_model import Do, Job, ModelServer
from chores.office import Office
from support import COMMAND, cli

import deskwork

PAGE = (Path(__file__).parents[1] / "docs/tutorial.md").read_text()
# A line goes on after a backslash, and inside single quotes.
DESKWORK_LINE = re.compile(r"^deskwork ((?:\\\n|'[^']*'|[^\n#&])*)", re.MULTILINE)


def commands(title, changes):
    section = PAGE.partition(f"\n## {title}\n")[2].partition("\n## ")[0]
    for old, new in changes.items():
        assert old in section
        section = section.replace(old, new)
    return [shlex.split(line.replace("\\\n", "")) for line in DESKWORK_LINE.findall(section)]


def printed(command, folder):
    done = cli(*command, cwd=folder)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.app
def test_comparing_agents(tmp_path):
    """One of the demo's tasks stands for all three, and the viewer has tests of its own."""
    with ModelServer(Job(Do("done"))) as server:
        model = shlex.join([*server.arguments, "--prices", "1", "1"])
        changes = {"--model anthropic:NAME": model, " demo": " dbt/build-one-mart"}
        walk = [command for command in commands("Compare agents", changes) if command != ["view"]]
        _, reference, noop, *_ = [printed(command, tmp_path) for command in walk]
    assert "Success: 1 of 1" in reference
    assert "Success: 0 of 1" in noop
    assert all(agent in (tmp_path / "board.html").read_text() for agent in ("direct", "seeact"))
    assert zipfile.ZipFile(tmp_path / "direct.zip").testzip() is None


@pytest.mark.app
def test_training_up_to_where_pytorch_is_needed(tmp_path, monkeypatch):
    changes = {"--http 8000": "--http 0", "dagster/materialize-one-asset ": ""}
    *making_data, serve, _, _ = commands("Train an agent", changes)
    for command in making_data:
        printed(command, tmp_path)
    assert pyarrow.parquet.read_table(tmp_path / "chat/train.parquet").num_rows >= 4

    monkeypatch.setenv("DESKWORK_TOKEN", "a" * 48)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*COMMAND, *serve], cwd=tmp_path, **pipes) as server:
        try:
            said = (re.search(r"http://[\d.]+:\d+", line) for line in server.stdout)
            with deskwork.connect(next(filter(None, said))[0]) as env:
                element = env.reset("miniwob/click-button", 1).observation["elements"][0]
                assert env.step({"type": "click", "element": element["id"]}).done
        finally:
            server.terminate()


@pytest.mark.browser
def test_repeating_a_chore_with_no_model(tmp_path):
    with Office() as office:
        changes = {"https://shop.example": office.url, "City field": "Customer field"}
        walk = commands("Repeat a chore", changes | {"Oslo": "Ada", "Lima": "Cy"})
        for command in walk:
            if command[0] != "login" and "--model" not in command:
                printed(command, tmp_path)
        office.shutdown()
    files = [*tmp_path.glob("runs/**/orders.csv"), tmp_path / "exports/orders.csv"]
    customers = [
        [row["Customer"] for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())]
        for file in files
    ]
    assert sorted(customers) == [["Ada"] * 7, ["Cy"] * 3, ["Cy"] * 3]
