"""What was written against a release, or stored by it, still works. Each has a folder here."""

import importlib
import json
import shutil
from pathlib import Path

import pytest
from release.interface import commands, parameters, resolve
from support import cli, cli_json

from deskwork.store.run_folder import RunFolder

RELEASE = Path(__file__).with_name("0.1.0")
# Each release's file has the lines that the earlier ones lack.
INTERFACES = sorted(RELEASE.parent.glob("*/interface.jsonl"))
LINES = [json.loads(line) for file in INTERFACES for line in file.read_text().splitlines()]


def released(kind):
    return [(key, value) for title, key, value in LINES if title == kind]


def holds(now, then):
    """Whether JSON has all that it had. It may have more keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def still_takes(now, then):
    """Whether every call that fitted the old parameters fits the new."""
    by_place = [[p.strip("?") for p in listed if p[0] not in "*="] for listed in (now, then)]
    old, new = ({p.strip("=?"): p.endswith("?") for p in listed} for listed in (then, now))
    required = {name for name, optional in new.items() if not optional and name[0] != "*"}
    return (
        by_place[0][: len(by_place[1])] == by_place[1]
        and all(name in new or "**" in "".join(now) for name in old)
        and all(old.get(name) is False for name in required)
    )


def test_the_rule_for_parameters_can_fail():
    assert still_takes(["a", "b?", "=c?"], ["a", "b"])
    for now in (["b", "a"], ["a"], ["a", "b", "c"], ["a", "=b"]):
        assert not still_takes(now, ["a", "b"])
    assert not still_takes(["a"], ["a?"])


def test_every_command_takes_what_it_took():
    now = commands()
    for command, flags in released("command"):
        assert flags.items() <= now[command].items(), command
        assert not [f for f, how in now[command].items() if how["required"] and f not in flags]


def test_every_public_name_takes_what_it_took():
    for name, then in released("name"):
        now = parameters(resolve(name))
        assert then is None or still_takes(now, then), f"{name}: {then} is now {now}"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "stored")


def test_a_run_folder_gives_the_same_report(stored):
    then = json.loads((stored / "report.json").read_text())
    assert [e["status"] for e in then["episodes"]] == ["passed", "failed", "error"]
    now = cli("report", "run", "--json", cwd=stored).stdout.replace(f"{stored}/", "")
    assert holds(json.loads(now), then)


def test_a_run_folder_opens_whole(stored):
    run = RunFolder.open(stored / "run")
    steps = [*run.folder(run.planned()[0]).steps()]
    assert [step.action and step.action.type for step in steps] == [None, "type", "done"]
    assert all(step.seen.screenshot and step.seen.elements for step in steps)
    assert cli("report", "run", "--html=run.html", cwd=stored).returncode == 0
    assert "desktop/write-note" in (stored / "run.html").read_text()
    assert cli("export", "run", "--atif", "--out=atif", cwd=stored).returncode == 0
    assert len([*(stored / "atif").rglob("trajectory.json")]) >= 2


def test_a_manual_index_can_be_searched(stored):
    home = {"DESKWORK_HOME": str(stored)}
    [listed] = cli_json("docs", "list", env=home)
    assert (listed["name"], listed["pages"], listed["passages"]) == ("acme", 2, 3)
    best = cli_json("docs", "search", "acme", "How long are backups kept?", env=home)[0]
    assert best["text"] == "Backups\n\nA nightly backup is kept for thirty days."


def test_every_module_can_be_imported_where_it_was():
    for module in (RELEASE / "modules.txt").read_text().split():
        importlib.import_module(module)
