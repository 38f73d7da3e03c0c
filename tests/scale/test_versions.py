"""A task's version follows its meaning, a run stores it, and reports warn when it differs."""

import json
import shutil
from pathlib import Path

import pytest
from offline.records import tasks, write_json
from support import NOTE

from deskwork.fingerprint import Fingerprinter
from deskwork.fingerprint.meaning import meaning_of
from deskwork.provision.catalog import BUILT_IN
from deskwork.suites import versions
from deskwork.suites.desktop import tasks_in
from deskwork.suites.selection import select

CODE = b'def check(rows, limit=0):\n    return [f"{row!r:>3}" for row in rows if row > limit]\n'


def test_comments_and_layout_say_nothing_and_every_python_agrees():
    same = b'''"""Checks."""
def check(
    rows, limit=0x0,  # Inclusive.
):
    """The rows."""
    return [f'{row!r:>3}' for row in (rows) if row > limit]
'''
    assert meaning_of(same) == meaning_of(CODE) == "5ae88e14f5eee17c"


@pytest.mark.parametrize(
    "edit", [b"=0|=None", b"=0|=False", b"=0|=''", b" > | >= ", b"!r|!s", b"> limit|> 'limit'"]
)
def test_any_other_edit_says_something(edit):
    assert meaning_of(CODE.replace(*edit.split(b"|"))) != meaning_of(CODE)


def test_a_tasks_version_follows_its_code_and_data(tmp_path):
    def version(name, added):
        with (tmp_path / name).open("a") as file:
            file.write(added)
        return tasks_in(tmp_path / "note.py")[0].version(Fingerprinter())

    shutil.copy(NOTE, tmp_path)
    first = tasks_in(NOTE)[0].version(Fingerprinter())
    assert version("note.py", "# Why.\n") == version("other.py", "A = 1\n") == first
    second = version("note.py", "WriteNote.limit = 2\n")
    assert len({first, second, version("note.sql", "SELECT 1"), version("note.sql", " -- !")}) == 4


def test_the_sets_version_follows_every_application(tmp_path, monkeypatch):
    def version(name, added):
        with (tmp_path / "dlt" / name).open("a") as file:
            file.write(added)
        return versions.suite_version(Fingerprinter())

    shutil.copytree(BUILT_IN / "dlt", tmp_path / "dlt")
    monkeypatch.setattr(versions, "BUILT_IN", tmp_path)
    first = version("__init__.py", "")
    assert version("__init__.py", "# Why.\n") == version("app.toml", "# Why.\n") == first
    # An agent reads this file, comments and all.
    assert first != version("project/stock/load.py", "# A hint.\n") != version("__init__.py", "A=1")


def test_the_listing_gives_each_core_task_a_version_and_its_steps(command):
    listed = command("tasks", "core", "--json").json
    assert {task["tier"] for task in listed} == {"core"}
    assert len({task["version"] for task in listed}) == len(listed) >= 86
    [entry] = select([listed[0]["id"]])
    assert listed[0]["reference_steps"] == len(entry.task(0).steps())


def test_runs_of_different_versions_are_shown_together_with_a_warning(command, shop, tmp_path):
    first = command(*shop, "--json").json
    stored = json.loads(Path("run/run.json").read_text())
    assert first["suite"] == stored["suite"] == versions.suite_version(Fingerprinter())
    assert {e["task"]: e["version"] for e in first["episodes"]} == stored["task_versions"]
    shutil.copytree("run", "same")
    assert command("report", "run", "same", "--json").json["warnings"] == []

    shutil.copytree("run", "older")
    Path("older/run.json").write_text(json.dumps(stored | {"suite": "0ld"}))
    write_json(tmp_path, tasks()[:1])
    command(*shop, "--out=edited")
    for others, words in [
        (["older"], f"task set (run: {stored['suite']}, older: 0ld)"),
        (["edited"], "differs between these runs: mind2web/tea."),
        (["same", "older"], "different versions of the task set"),
    ]:
        assert words in command("report", "run", *others, "--html=r.html").out
        assert words in Path("r.html").read_text()
        assert words in command("report", "run", *others, "--json").json["warnings"][0]
    assert command("report", "run", "older", "--json").json["suite"] is None
