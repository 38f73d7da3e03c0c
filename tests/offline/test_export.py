import json
from dataclasses import replace

import pyarrow.parquet
import pytest
from agents.playing import element, screen
from lxml import etree

import deskwork
from deskwork.core.agent import Decision
from deskwork.core.observation import Box, Text
from deskwork.core.outcome import Outcome
from deskwork.interop.atif import export_atif
from deskwork.store.files import WriteError
from deskwork.store.run_folder import RunFolder

SEEN = screen(
    element(1, 'Say "<b>" & go\x00', context={"row": "March", "dialog": "Edit"}),
    element(2, "Query", "textbox", value="select 1\nfrom t", states=("focused",)),
    element(3, "Size", "combobox", value="S", options=("S", "L"), enabled=False),
    texts=[Text("Orders", Box(0, 0, 50, 10))],
)
ACTIONS = [
    ({"type": "wait"}, None),
    ({"type": "click", "element": 1}, "It is covered."),
    ({"type": "click", "x": 90, "y": 5, "count": 2}, None),
    ({"type": "press", "keys": "ctrl+s"}, None),
    ({"type": "type", "element": 2, "text": "select 2"}, None),
    ({"type": "done"}, None),
]


@pytest.fixture
def run(tmp_path):
    run = RunFolder.create(tmp_path / "run", "test", {}, {})
    for seed, status in [(0, "passed"), (1, "failed"), (2, "passed"), (2, "passed")]:
        folder = run.plan("shop/edit", seed)
        folder.begin("Edit March.")
        folder.add_step(0, None, SEEN, 0)
        for number, (action, error) in enumerate(ACTIONS, 1):
            folder.add_step(number, Decision(action), replace(SEEN, error=error), 0)
        folder.finish(Outcome(task="shop/edit", seed=seed, status=status))
    return run.path


def test_passed_episodes_become_records(command, run, tmp_path):
    summary = command("export", run, "--out=data/edit.parquet", "--json").json
    assert (summary["tasks"], summary["steps"], sum(summary["left_out"].values())) == (2, 4, 4)
    clicking, typing, *_ = pyarrow.parquet.read_table(tmp_path / "data/edit.parquet").to_pylist()
    assert json.loads(clicking["operation"]) == {
        "op": "CLICK",
        "original_op": "DOUBLE_CLICK",
        "value": "",
    }
    assert typing["action_reprs"][1:] == ["PRESS: ctrl+s", "[textbox] Query -> TYPE: select 2"]
    assert (typing["target_action_index"], typing["screenshot"]["bytes"]) == ("2", SEEN.screenshot)
    assert typing["cleaned_html"] == clicking["cleaned_html"]  # So it cannot mark the target.
    [target] = map(json.loads, typing["pos_candidates"])
    path = f"//*[@backend_node_id='{target['backend_node_id']}']/@aria_label"
    assert etree.fromstring(typing["cleaned_html"]).xpath(path) == ["Query"]
    assert json.loads(target["attributes"])["bounding_box_rect"] == "160,0,70,24"


def test_records_read_back_as_the_screens_they_came_from(command, run, tmp_path):
    index = run / "episodes.jsonl"
    index.write_text(index.read_text().splitlines(keepends=True)[0])
    command("export", run, "--out=edit.parquet")
    with deskwork.task(f"mind2web:{tmp_path / 'edit.parquet'}") as env:
        seen = env.step({"type": "click", "element": 1})
        env.step(ACTIONS[4][0])
        assert env.evaluate().passed
    assert seen.elements == [replace(e, name=e.name.strip("\0")) for e in SEEN.elements]
    assert (seen.history[1:], "Orders" in seen.text) == (("PRESS: ctrl+s",), True)


def test_atif_names_a_place_that_cannot_be_written(run, tmp_path):
    [first, *_] = export_atif([RunFolder.open(run)], tmp_path / "atif")
    assert len(json.loads(first.read_text())["steps"]) == len(ACTIONS) + 1
    assert (first.parent / "006.jpg").read_bytes() == SEEN.screenshot
    with pytest.raises(WriteError, match="Not a directory"):
        export_atif([RunFolder.open(run)], first / "below")


def test_nothing_is_overwritten_or_left_half_written(command, run, tmp_path):
    (tmp_path / "mine.parquet").write_text("mine")
    assert "exists" in command("export", run, "--out=mine.parquet", status=2).err
    (run / "episodes/shop-edit--seed2/steps.jsonl").write_text("{]\n")
    assert "line 1, is damaged" in command("export", run, "--out=new.parquet", status=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.parquet", "run"]
