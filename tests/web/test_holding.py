"""Modifiers, held keys and buttons, batches, and actions that change nothing."""

import pytest

from deskwork.core.agent import Decision
from deskwork.core.options import Limits
from deskwork.core.outcome import Usage
from deskwork.envs.web import WebEnv
from deskwork.episode import Episode
from deskwork.store.episode_folder import EpisodeFolder

pytestmark = pytest.mark.browser

CHOSEN = "[...files.selectedOptions].map((option) => option.text[0]).join('')"


def test_a_click_holds_its_modifiers_and_no_longer(page):
    page.open("holding").do("click", "a.csv")
    assert "holding shift" in page.do("click", "c.csv", modifiers=["Shift"]).effect
    assert page.env.run_script(CHOSEN) == "abc"
    page.do("click", "b.csv", modifiers=["control"])
    assert page.env.run_script(CHOSEN) == "ac"
    page.do("click", "d.csv")
    assert page.env.run_script(CHOSEN) == "d"


def test_a_held_key_lasts_over_steps_and_a_key_can_repeat(page):
    page.open("holding").do("type", "Line", text="i", replace=False)
    page.do("key_down", keys="shift")
    page.do("press", keys="Left", repeat=4)
    page.do("key_up", keys="shift")
    page.do("type", text="x")
    assert page.find("Line").value == "abcdex"
    assert "not held" in page.attempt("key_up", keys="shift")


def test_a_drag_passes_through_its_waypoints(page):
    path = {"source": [110, 210], "waypoints": [[400, 210], [400, 400]], "target": [120, 400]}
    page.open("holding").do("drag", **path, modifiers=["shift"])
    assert page.hits == ["pointerdown 10 shift", "pointerup 20 shift", "shift up"]
    assert {(300, 10), (300, 200)} <= {*map(tuple, page.env.run_script("trail"))}


def test_a_button_can_be_held_through_an_html_drag(page):
    page.open("dragging").do("mouse_down", "Card")
    assert "already held" in page.attempt("click", "Bin")
    page.do("hover", "Bin")
    assert page.hits == []
    page.do("mouse_up")
    assert page.hits == ["dropped card"]


def test_what_is_held_is_released_at_the_end(page):
    page.open("holding").do("key_down", keys="shift")
    page.do("mouse_down", x=150, y=250)
    page.do("done")
    assert page.hits == ["pointerdown 50 shift", "pointerup 50 shift", "shift up"]


def test_focus_finds_a_tab_by_its_title(page):
    page.open("holding").do("new_tab", url=f"{page.site.url}/form.html")
    assert page.do("focus", window="HOLD").url.endswith("holding.html")
    assert "'holding'" in page.attempt("focus", window="nothing like it")


def test_a_batch_stops_at_its_first_error(page):
    line = page.open("holding").find("Line").id
    typing = {"type": "type", "element": line, "replace": False}
    batch = [typing | {"text": "1"}, {"type": "click", "element": 9999}, typing | {"text": "2"}]
    page.seen = page.env.step(batch)
    assert "action 2 of 3" in page.seen.error and '"1"' in page.seen.effect
    assert page.find("Line").value == "abcdefgh1"
    assert "1 to 100" in page.env.step([]).error


def test_each_action_of_a_batch_is_a_step_of_its_episode(site, tmp_path):
    folder, url = EpisodeFolder(tmp_path), f"{site.url}/holding.html"
    episode = Episode("t", 0, lambda: WebEnv(url), None, folder, Limits(max_steps=3))
    line = next(element.id for element in episode.start().elements if element.name == "Line")
    batch = [{"type": "type", "element": line, "text": str(number)} for number in range(9)]
    assert episode.step(Decision(batch, usage=Usage(calls=1))) is None
    outcome, (_, *steps) = episode.outcome, folder.steps()
    assert (outcome.ending, outcome.steps, outcome.usage.calls) == ("step_limit", 3, 1)
    assert [step.action.text for step in steps] == ["0", "1", "2"]
    values = [next(e.value for e in step.seen.elements if e.id == line) for step in steps]
    assert values == ["abcdefgh", "abcdefgh", "2"]


def test_effect_says_when_nothing_changed(page):
    assert "Nothing changed" in page.open("holding").do("press", keys="F9").effect
    assert "Nothing changed" in page.do("click", "Dead").effect
    assert "Nothing changed" not in page.do("click", "Paint").effect
    assert "Nothing changed" not in page.do("click", "Line").effect
    for _ in range(3):  # The caret blinks meanwhile.
        page.do("wait", seconds=0.2)
        assert "Nothing changed" in page.do("press", keys="F9").effect


def test_a_page_that_takes_the_wheel_itself_is_not_said_to_stand_still(page):
    seen = page.open("holding").do("scroll", x=200, y=300, dy=100, modifiers=["ctrl"])
    assert page.hits == ["wheel ctrl"] and "No scroll position" not in seen.effect
