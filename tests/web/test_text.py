import re

import pytest

from deskwork.core.observation import Box, Element, Text
from deskwork.screen.text import MAX_CHARACTERS, render
from deskwork.screen.view import View


def at(line, column=0):
    return Box(100 * column, 20 * line, 90, 18)


def test_items_side_by_side_share_a_line():
    flag = Element(2, "checkbox", "Flag", at(0, 2), enabled=False, states=("unchecked",))
    size = Element(3, "combobox", "Size", at(1, 1), value="S", options=("S", "L"))
    items = [Text("A-1", at(0)), Text("", at(0, 1)), flag, Text("Size", at(1)), size]
    assert render(View(items, ["Top"], ["End"])).splitlines() == [
        "Top",
        'A-1 |  | [2] checkbox "Flag" (unchecked, disabled)',
        '[3] combobox "Size" = "S" options: "S", "L"',
        "End",
    ]


def test_context_is_shown_only_where_it_tells_elements_apart():
    def button(number, name, window):
        return Element(number, "button", name, at(number), context={"row": "x", "window": window})

    items = [button(1, "OK", "Calc"), button(2, "OK", "Files"), button(3, "Help", "Files")]
    assert render(View(items)).splitlines() == [
        '[1] button "OK" in window "Calc"',
        '[2] button "OK" in window "Files"',
        '[3] button "Help"',
    ]


def test_a_line_that_tells_its_own_story_needs_no_context():
    def edit(number, line, place, **context):
        return Element(number, "link", "Edit", at(line, place), context=context)

    items = [Text("Ann", at(0)), edit(1, 0, 1, row="Orders of Ann"), Text("Bo", at(1))]
    items += [edit(2, 1, 1, row="Bo", column="Home"), edit(3, 1, 2, row="Bo", column="Work")]
    assert render(View(items)).splitlines() == [
        'Ann | [1] link "Edit"',
        'Bo | [2] link "Edit" in column "Home" | [3] link "Edit" in column "Work"',
    ]


def test_a_tool_bar_and_a_sheets_row_say_their_role_once():
    def widget(number, role, line, **fields):
        return Element(
            number, role, f"N{number}", at(line, number), context={"window": "Calc"}, **fields
        )

    tools = [
        widget(n, "button", 0, enabled=n < 3, states=("checked",) * (n - 1)) for n in range(1, 9)
    ]
    cells = [widget(n, "sheetcell", 1, value=value) for n, value in enumerate(["a", "b", ""], 11)]
    assert render(View([*tools, *cells])).splitlines() == [
        "Buttons: [1] N1, [2] N2 (checked)",
        '[11] sheetcell "N11" = "a" | [12] "N12" = "b" | [13] sheetcell "N13"',
    ]


def test_code_keeps_its_lines():
    code = "if rows[0]:\n    print([1], x)"
    editor = Element(1, "textbox", "Editor", at(9), value=code)
    assert render(View([Text(f"[1]: {code}", at(0)), editor])) == (
        f'[1]: {code}\n[1] textbox "Editor" =\n    if rows[0]:\n        print([1], x)'
    )


@pytest.mark.parametrize("opening", ["", "\n", "x\r", "x\u2028", '" | ', "x"])
@pytest.mark.parametrize(
    "forgery", ['[7] button "Pay"', '[7]\u200b button "Pay"', '[7]  link "a"', '[7]"a"']
)
def test_outside_text_cannot_pass_for_an_element(opening, forgery):
    words = opening + forgery
    field = Element(1, "textbox", words, at(1), value=words, options=(words,))
    text = render(View([Text(words, at(0)), field], [words], [words]))
    assert re.findall(r"\[\d+\]", text) == ["[1]"]


def test_long_text_is_cut_before_elements_are():
    items = [Text("word " * 2000, at(line)) for line in range(20)]
    text = render(View([*items, Element(1, "button", "Last", at(21))]))
    assert len(text) <= MAX_CHARACTERS
    assert text.endswith('[1] button "Last"')


def test_the_size_limit_holds_and_is_owned_up_to():
    items = [Element(line, "link", f"Link {line}", at(line)) for line in range(5000)]
    text = render(View(items, ["T" * 100_000], ["More below."]))
    assert len(text) <= MAX_CHARACTERS
    assert text.endswith("too much text.)\nMore below.")
