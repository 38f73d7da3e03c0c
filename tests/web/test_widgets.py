"""Typing and choosing in the widgets of real libraries, which is read back afterwards."""

import pytest

pytestmark = pytest.mark.browser


@pytest.fixture
def widgets(page, npm_packages):
    return page.open("widgets")


def got(page, name):
    return page.env.run_script("got").get(name)


def choose(page, name, option):
    """The library gives a list's name to a hidden input, so this aims at the list's right half."""
    around = f"document.querySelector('.ant-select[aria-label=\"{name}\"]')"
    box = page.env.run_script(f"{around}.getBoundingClientRect().toJSON()")
    return page.do("select", x=box["right"] - 40, y=box["bottom"] - 15, option=option)


def test_a_virtual_list_is_gone_through(widgets):
    assert "still shows" not in choose(widgets, "Plain", "Shelf 12").effect
    assert got(widgets, "Plain") == 12
    # Its search goes by values, so a label finds nothing there.
    choose(widgets, "By value", "Shelf 21")
    assert got(widgets, "By value") == 21


def test_options_are_found_without_their_icons_and_are_not_toggled_off(widgets):
    choose(widgets, "Column", "city")
    assert got(widgets, "Column") == "city"
    assert 'still shows "Shelf 1"' in choose(widgets, "Stuck", "Shelf 3").effect
    choose(widgets, "Several", "Shelf 2")
    choose(widgets, "Several", "Shelf 4")
    assert got(widgets, "Several") == [1, 2, 4]


def test_a_list_is_searched_through_its_own_box(widgets):
    box = next(e for e in widgets.seen.elements if (e.role, e.name) == ("combobox", "Town"))
    widgets.do("select", box, option="Town 14")
    assert widgets.env.run_script("remote.value") == "t14"


def test_words_behind_a_backdrop_are_no_option(widgets):
    widgets.do("select", "Cities", option="Berlin")
    assert got(widgets, "City") == "Berlin"


def test_sliders_are_set_or_say_where_they_are(widgets):
    widgets.do("type", "Budget", text="3217")
    assert widgets.env.run_script("budget.noUiSlider.get(true)") == pytest.approx(3217)
    widgets.do("type", "Level", text="35")
    assert got(widgets, "Level") == 35
    assert "is now at 60" in widgets.attempt("type", "Level", text="61")
    assert "from 0 to 100" in widgets.attempt("type", "Level", text="101")


def test_boxes_that_pass_the_focus_on_get_one_key_each(widgets):
    assert "holds" not in widgets.do("type", "Pin 0", text="4819").effect
    assert [widgets.find(f"Pin {index}").value for index in range(4)] == [*"4819"]
    first = next(element for element in widgets.seen.elements if element.role == "textbox")
    assert "holds" not in widgets.do("type", first, text="730562").effect
    assert got(widgets, "Code") == "730562"


def test_what_a_page_takes_back_is_an_error_but_a_mask_is_not(widgets):
    assert 'shows it as "(555) 0100"' in widgets.do("type", "Phone", text="5550100").effect
    assert 'still holds "old"' in widgets.attempt("type", "Deaf", text="new")
    assert 'changed it to "Free"' in widgets.attempt("select", "Plan", option="Paid")
