import json
from pathlib import Path

import pytest
from PIL import Image, ImageColor
from support import NOTE, task_variant

from deskwork.diagnosis.picture import AGENT, REFERENCE

ORDER = Path(__file__).with_name("order.py")
AGENTS = Path(__file__).with_name("broken_agents.py")
NO_CAUSES = {"planning": 0, "grounding": 0, "action": 0, "environment": 0}


@pytest.fixture
def diagnose(command):
    def diagnose(agent, *options, task=ORDER, status=0):
        options = ["--size=1024x768", "--max-steps=4", "--out=run", *options]
        return command("diagnose", task, f"--agent={agent}", *options, status=status)

    return diagnose


@pytest.mark.desktop
@pytest.mark.parametrize(
    ("agent", "cause", "step", "modes"),
    [
        ("ForgetsTheSize", "planning", 2, ["online", "offline"]),
        ("MissesTheButton", "grounding", 3, ["online", "offline", "told"]),
        ("TypesOneWord", "action", 1, ["online", "offline", "told"]),
    ],
)
def test_a_broken_stage_is_found(diagnose, agent, cause, step, modes):
    summary = diagnose(f"{AGENTS}:{agent}", "--json").json
    assert summary["causes"] == NO_CAUSES | {cause: 1}
    assert summary["online"]["success_rate"] == 0
    assert summary["offline"]["step_success"] == pytest.approx(2 / 3)
    first = summary["tasks"][0]["first_wrong_step"]
    assert (first["step"], first["cause"], first["modes"]) == (step, cause, modes)
    with Image.open(first["picture"]) as picture:
        colours = {colour for _, colour in picture.crop((0, 0, 1024, 768)).getcolors(1 << 20)}
    assert {ImageColor.getrgb(REFERENCE), ImageColor.getrgb(AGENT)} <= colours


@pytest.mark.desktop
def test_a_page_that_loses_a_right_order_is_the_environments_fault(diagnose, tmp_path):
    body = """
        pages = []
        def page(self):
            self.pages.append(page := super().page())
            return page if len(self.pages) == 1 else page.replace("/?", "/?lost")
    """
    printed = diagnose(f"{AGENTS}:Sound", task=task_variant(tmp_path, ORDER, body)).out
    assert "planning 0, grounding 0, action 0, environment 1" in printed
    assert "the checks still fail" in printed


@pytest.mark.desktop
def test_another_valid_plan_is_not_counted_as_a_failure(diagnose, command, tmp_path):
    printed = diagnose(f"{AGENTS}:SizeFirst").out
    assert "passed by another plan, from step 1" in printed
    summary = json.loads((tmp_path / "run/diagnosis.json").read_text())
    assert (summary["causes"], summary["doubtful"]) == (NO_CAUSES, 1)
    assert [summary[mode]["success_rate"] for mode in ("online", "with_plan")] == [1, 1]
    assert [summary[mode]["task_success"] for mode in ("offline", "told")] == [0, 1]

    # The reference's episode, exported, is the same offline test.
    assert command("export", "run/reference", "--out=order.parquet", "--json").json["steps"] == 3
    replayed = command("run", "mind2web:order.parquet", f"--agent={AGENTS}:SizeFirst", "--json")
    assert [mark["right_element"] for mark in replayed.json["episodes"][0]["marks"]] == [0, 1, 1]


@pytest.mark.desktop
def test_the_reference_has_no_failed_step(diagnose):
    summary = diagnose("reference", "--instruction=verbose", "--json", task=NOTE).json
    assert (summary["causes"], summary["tasks"][0]["failed_steps"]) == (NO_CAUSES, [])
    assert summary["told"]["task_success"] == summary["offline"]["task_success"] == 1


@pytest.mark.desktop
def test_a_task_whose_reference_fails_is_an_error(diagnose, tmp_path):
    task = task_variant(tmp_path, NOTE, "def steps(self): return []")
    summary = diagnose("noop", "--json", task=task, status=1).json
    assert "reference solution does not pass" in summary["tasks"][0]["fault"]
    assert (summary["online"]["success_rate"], summary["causes"]) == (None, NO_CAUSES)
