"""LibreOffice Calc, through AT-SPI."""

import pytest
from support import SHEET, act, one, showing

import deskwork


@pytest.fixture(scope="module")
def env():
    with deskwork.task(SHEET) as env:
        yield env


def cells(seen):
    return {e.name: e.value for e in seen.elements if e.role == "sheetcell"}


def name_box(seen):
    return one(seen, "textbox", within="Formula Tool Bar", nth=0)


def test_just_the_visible_cells_are_listed_with_their_values(env):
    seen = env.observe()
    found = cells(seen)
    assert [found[name] for name in ("A1", "C1", "A2", "C40", "H20")] == [
        *("city", "visits", "Town 0", "266", ""),
    ]
    assert "A100" not in found
    assert '"C40" = "266"' in seen.text
    assert '"H20"' not in seen.text


@pytest.mark.parametrize("name", ["A1", "C17", "M44"])
def test_a_click_lands_in_the_named_cell(env, name):
    assert name_box(act(env, "click", name)).value == name


def test_text_and_formulas_are_entered_as_typed(env):
    act(env, "type", "E2", text='a "quote" -- (c) <é> Tow')
    act(env, "type", "E2", text="n", replace=False)
    seen = act(env, "type", "E3", text="=SUM(C2:C5)")
    assert cells(seen)["E2"] == 'a "quote" -- (c) <é> Town'
    assert cells(seen)["F2"] == ""
    assert cells(seen)["E3"] == "42"
    assert one(act(env, "click", "E3"), "textbox", "Input line").value == "=SUM(C2:C5)"
    assert cells(act(env, "type", "E3", text=""))["E3"] == ""


def test_a_dialog_hides_the_window_that_waits_for_it(env):
    act(env, "click", one(env.observe(), "menuitem", "Format"))
    act(env, "click", "Cells...")
    seen = showing(env, "Thousands separator")
    assert not cells(seen)
    seen = act(env, "click", one(seen, "checkbox", "Thousands separator"))
    assert "checked" in one(seen, "checkbox", "Thousands separator").states
    act(env, "click", "Cancel")
    assert cells(showing(env, "Town 0"))


def test_merged_cells_and_hidden_rows_keep_their_names(env):
    act(env, "type", "G5", text="Title")
    act(env, "type", name_box(env.observe()), text="G5:I6\n")
    act(env, "click", "Merge and Center Cells")
    act(env, "type", name_box(env.observe()), text="A10:A30\n")
    act(env, "click", one(env.observe(), "menuitem", "Format"))
    act(env, "click", "Rows")
    found = cells(act(env, "click", "Hide"))
    assert found["G5"] == "Title"
    assert "A20" not in found
    assert (found["A9"], found["A31"]) == ("Town 7", "Town 29")


def test_scrolling_brings_other_cells(env):
    found = cells(act(env, "scroll", "B3", dy=3000))
    assert "A1" not in found
    assert found["A110"] == "Town 108"
