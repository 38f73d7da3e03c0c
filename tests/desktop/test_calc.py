"""LibreOffice Calc, through AT-SPI."""

import pytest
from support import SHEET, act, one, showing

import deskwork

pytestmark = pytest.mark.app


@pytest.fixture(scope="module")
def env():
    with deskwork.task(SHEET) as env:
        yield env


def cells(seen):
    return {e.name: e.value for e in seen.elements if e.role == "sheetcell"}


def name_box(seen):
    return one(seen, "textbox", "Name Box")


def open_dialog(env, cells, menu, item, words):
    seen = act(env, "type", name_box(env.observe()), text=f"{cells}\n")
    seen = act(env, "click", one(seen, "menuitem", menu))
    act(env, "click", one(seen, "menuitem", item))
    return showing(env, words)


def cancel(env):
    act(env, "click", "Cancel")
    showing(env, "Town 0")


def test_a_cell_that_is_being_edited_is_not_taken_for_an_empty_sheet(env):
    seen = act(env, "type", text="half")
    assert "A cell is being edited" in seen.text
    assert "are empty" not in seen.text
    assert "are empty" in act(env, "press", keys="Escape").text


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


def test_a_dropdown_is_named_and_its_options_can_be_selected_or_clicked(env):
    seen = open_dialog(env, "A1", "Data", "Validity...", "Allow:")
    allow = one(seen, "combobox", "Allow:")
    assert allow.value == "All values"
    refused = env.step({"type": "select", "element": allow.id, "option": "Colour"})
    assert "There are: All values, Whole Numbers" in refused.error
    assert one(refused, "combobox", "Allow:").value == "All values"
    seen = act(env, "select", allow, option="cell range")
    assert one(seen, "combobox", "Allow:").value == "Cell range"
    assert one(seen, "textbox", "Source")
    act(env, "click", allow)
    seen = act(env, "click", one(showing(env, "Text length"), "cell", "Text length"))
    assert one(seen, "combobox", "Allow:").value == "Text length"
    cancel(env)


def test_dropdowns_tell_their_values_and_leave_the_keyboard_where_it_was(env):
    act(env, "click", one(env.observe(), "menuitem", "Format"))
    act(env, "click", one(env.observe(), "menuitem", "Conditional"))
    act(env, "click", "Condition...")
    seen = showing(env, "Apply Style:")
    first, second = (one(seen, "combobox", f"Conditions, field {n}") for n in (1, 2))
    assert (first.value, second.value) == ("Cell value", "is equal to")
    assert "focused" in first.states
    cancel(env)


def test_a_sheet_is_read_beyond_what_is_in_sight(env):
    rows = [line.split("\t") for line in act(env, "read").output.splitlines()]
    assert (rows[0][0], rows[39][2]) == ("city", "266")
    assert len(rows) > 100
    assert [row[0] for row in rows[1:]] == [f"Town {n}" for n in range(len(rows) - 1)]


def test_tabs_in_a_row_leave_cells_empty(env):
    act(env, "type", name_box(env.observe()), text="J2\n")
    found = cells(act(env, "type", text="1\t\t2\t\t\t3\n\t4\n"))
    assert [found[f"{column}2"] for column in "JKLMNO"] == ["1", "", "2", "", "", "3"]
    assert (found["J3"], found["K3"]) == ("", "4")


def test_what_an_expander_unfolds_is_listed_and_does_not_take_its_click(env):
    act(env, "press", keys="ctrl+h")
    seen = showing(env, "Other options")
    assert one(seen, "textbox", "Find:")
    assert one(seen, "checkbox", "Regular expressions")
    seen = act(env, "click", one(seen, "button", "Other options"))
    assert not seen.shows("Regular expressions")
    act(env, "click", one(seen, "button", "Close"))


def test_a_row_can_be_dragged_into_an_empty_list(env):
    seen = open_dialog(env, "A1", "Insert", "Pivot Table...", "Select Source")
    act(env, "click", one(seen, "button", "OK"))
    seen = showing(env, "Row Fields:")
    source, target = one(seen, "cell", "month"), one(seen, "listbox", "Row Fields:")
    seen = env.step({"type": "drag", "source": source.id, "target": target.id})
    assert one(seen, "listbox", "Row Fields:").value == "month"
    assert one(seen, "cell", "month", within="Row Fields:")
    cancel(env)


def test_the_preview_of_a_split_has_the_headers_of_the_present_separator(env):
    seen = open_dialog(env, "A2:A9", "Data", "Text to Columns...", "Column type:")
    seen = act(env, "click", one(seen, "checkbox", "Space"))
    seen = act(env, "click", one(seen, "columnheader", nth=1))
    seen = act(env, "select", one(seen, "combobox", "Column type:"), option="Text")
    assert [e.name for e in seen.elements if e.role == "columnheader"] == ["Standard", "Text"]
    cancel(env)


def test_the_check_boxes_in_a_list_are_named_after_their_rows(env):
    act(env, "click", "B1")
    act(env, "press", keys="ctrl+shift+l")
    act(env, "press", keys="alt+ArrowDown")
    seen = act(env, "click", one(showing(env, "Filter by Color"), "checkbox", "M1"))
    assert "checked" in one(seen, "checkbox", "M0").states
    assert "checked" not in one(seen, "checkbox", "M1").states
    assert all(element.name for element in seen.elements if element.role == "cell")
    cancel(env)
    act(env, "press", keys="ctrl+shift+l")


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


def test_a_chart_is_listed_in_place_of_the_cells_under_it(env):
    seen = open_dialog(env, "B1:C9", "Insert", "Chart...", "Finish")
    act(env, "click", one(seen, "button", "Finish"))
    act(env, "click", one(showing(env, "Town 0"), "sheetcell", "A2"))
    seen = showing(env, "Merge and Center Cells")
    assert one(seen, "image").box.width > 300
    assert "C3" in cells(seen)
    assert "F8" not in cells(seen)


def test_scrolling_brings_other_cells(env):
    found = cells(act(env, "scroll", "B3", dy=3000))
    assert "A1" not in found
    assert found["A110"] == "Town 108"
