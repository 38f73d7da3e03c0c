"""A locator finds its element, and no other, on a screen whose ids and clocks differ."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork import Box, Element, Fault, Find, Observation, steps
from deskwork.agents import reference
from deskwork.core.locators import locator_for


def screen(*described, first_id=1):
    elements = [
        Element(number, "button", name, Box(0, number, 5, 1), context={"row": row} if row else {})
        for number, (name, row) in enumerate(described, first_id)
    ]
    return Observation(b"", elements, "")


WORDS = st.sampled_from(["", "Edit", "a | b", "a", "(x", "1f2e3d4c", "at 10:30", "2 days ago"])


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=6))
def test_every_element_gets_a_locator_that_matches_it_alone(described):
    seen = screen(*described)
    for element in seen.elements:
        assert locator_for(element, seen).all(seen) == [element]


def test_it_outlasts_new_ids_clocks_and_rows():
    then = screen(("Run 1f2e3d4c at 9:05", "9:05 | load"), ("Run 77aa88bb at 9:07", "9:07 | test"))
    rows = [("Run 0000aaaa at 11:00", "11:00 | new"), ("Run 5c6d7e8f at 11:45", "11:45 | test")]
    now = screen(*rows, ("Run 9a9a9a9a at 11:46", "11:46 | load"), first_id=40)
    assert [locator_for(e, then).all(now)[0].id for e in then.elements] == [42, 41]
    assert locator_for(replace(then.elements[0], enabled=False), then) is None


def test_an_ambiguous_reference_step_is_told_how_to_choose(monkeypatch):
    monkeypatch.setattr(reference, "AMBIGUOUS_SECONDS", -1)
    seen = screen(("Edit", "March | 7"), ("Edit", "April | 7"))
    with pytest.raises(Fault, match=r"2 elements. Add within='March' for \[1\].*within='April'"):
        reference.Reference([steps.click("Edit.", Find("button", "Edit"))]).act("", seen)
    waiting = reference.Reference([steps.click("Save.", Find("button", "Save"))]).act("", seen)
    assert waiting["type"] == "wait"
