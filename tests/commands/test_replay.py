"""Starting from `new`, an episode can be replayed, and printed as steps that solve the task."""

import json
import re

import pytest
from support import cli, cli_json

pytestmark = pytest.mark.desktop


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    assert "deskwork prove ./jotter" in cli("new", "--app", "jotter", cwd=folder).stdout
    options = ["--agent=reference", "--size=800x600", "--out=run"]
    assert cli_json("run", "./jotter", *options, cwd=folder)["passed"] == 1
    return folder


def test_a_new_task_proves_and_nothing_is_overwritten(tmp_path):
    assert cli("new", "my-first", cwd=tmp_path).returncode == 0
    [proof] = cli_json("prove", "my-first.py", "--again", cwd=tmp_path)
    assert (proof["task"], proof["proved"], proof["warnings"]) == ("desktop/my-first", True, [])
    for name, why in (
        (["my-first.py"], "exists"),
        (["--app", "json"], "already"),
        (["1"], "letters"),
    ):
        refused = cli("new", *name, cwd=tmp_path)
        assert refused.returncode == 2 and why in refused.stderr


def test_a_run_is_replayed_by_its_targets_and_not_their_ids(folder):
    [file] = folder.glob("run/episodes/*/steps.jsonl")
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    assert lines[-2]["locators"] == [{"role": "button", "name": "Add"}]
    for line in lines:
        for element in line["elements"]:
            element["id"] += 500
        if "element" in (line["action"] or {}):
            line["action"]["element"] += 500
    file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    summary = cli_json("replay", "run", "--out=again", cwd=folder)
    assert (summary["passed"], summary["episodes"][0]["agent"]) == (1, "replay")


def test_printed_steps_prove_the_task(folder):
    printed = cli("steps", "run", cwd=folder).stdout
    assert "steps.click('Click Add.', Find(role='button', name='Add'))" in printed
    task = folder / "jotter/tasks/add_note.py"
    task.write_text(
        re.sub(r"(?s)    def steps.*?(?=\n    def )", lambda _: printed, task.read_text())
    )
    [proof] = cli_json("prove", "./jotter", "--again", cwd=folder)
    assert (proof["proved"], proof["warnings"]) == (True, [])
