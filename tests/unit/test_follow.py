"""Reading tutorials, and finding their targets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork import Box, Element, Find, Observation, steps
from deskwork.agents.follow import LOOKS, Follow
from deskwork.agents.tutorial import Move, read_moves


def screen(*described):
    elements = [
        Element(number, role, name, Box(0, 20 * number, 50, 20), context=dict(*context))
        for number, (role, name, *context) in enumerate(described, 1)
    ]
    return Observation(b"", elements, "")


SEEN = screen(
    ("button", "Save"),
    ("button", "Save as"),
    ("link", "Reports"),
    ("button", "Reports"),
    ("textbox", "Last name"),
    ("button", "Edit", {"row": "February 12"}),
    ("button", "Edit", {"row": "March 7"}),
    ("checkbox", ""),
    ("checkbox", ""),
)


@pytest.mark.parametrize(
    ("sentence", "moves"),
    [
        ('Click "Run and wait".', [Move({"type": "click"}, {"element": '"Run and wait"'})]),
        (
            "In the Run menu, double-click the icon to open it.",
            [Move({"type": "click", "count": 2}, {"element": "the icon In the Run menu"})],
        ),
        (
            "Type `click. Save` into the Name field and press Enter.",
            [
                Move(
                    {"type": "type", "text": "click. Save", "replace": True},
                    {"element": "the Name field"},
                ),
                Move({"type": "press", "keys": "Enter"}),
            ],
        ),
        ("Press Ctrl+S to save.", [Move({"type": "press", "keys": "Ctrl+S"})]),
        ("Press the red button.", [Move({"type": "click"}, {"element": "the red button"})]),
        (
            "Select `Large` from the Size dropdown.",
            [Move({"type": "select", "option": "Large"}, {"element": "the Size dropdown"})],
        ),
        (
            "Drag the card onto the tray.",
            [Move({"type": "drag"}, {"source": "the card", "target": "the tray"})],
        ),
        ("Wait until it says `Done`.", [Move(None, after="Done")]),
        ("Do not click the Delete button.", []),
        (
            "Untick the Gift box.",
            [Move({"type": "click"}, {"element": "the Gift box"}, ticked=False)],
        ),
        ("The table now has three rows.", []),
    ],
)
def test_sentences(sentence, moves):
    assert read_moves(f"Open the goal.\n\n1. {sentence}") == moves


@given(st.text('ab `"\n1.{}', min_size=1, max_size=20))
def test_any_typed_text_is_read_back_exactly(text):
    step = steps.write("Type {} into the Name field.", text, Find("textbox"))
    [move, _] = read_moves(f"1. {step.sentence}\n2. Press Enter.")
    assert move.action["text"] == text
    assert move.targets == {"element": "the Name field"}


@given(st.lists(st.sampled_from([*'`"\n,.', "1. ", "type ", "run ", "drag ", "to ", "```", "x"])))
def test_any_instruction_can_be_read(pieces):
    assert all(move.action or move.after is not None for move in read_moves("".join(pieces)))


def test_follow_acts_and_ends():
    agent, instruction = Follow(), "1. Click the Save button."
    assert agent.act(instruction, SEEN) == {"type": "click", "element": 1}
    assert agent.act(instruction, SEEN) == {"type": "done"}


def test_follow_leaves_a_box_that_is_already_as_asked():
    assert Follow().act("1. Untick the first checkbox.", SEEN) == {"type": "done"}
    assert Follow().act("1. Tick the first checkbox.", SEEN)["element"] == 8


def test_follow_looks_again_and_then_gives_up():
    agent = Follow()
    actions = [agent.act('1. Click "Publish".', SEEN) for _ in range(LOOKS + 1)]
    assert [action["type"] for action in actions] == ["wait"] * LOOKS + ["fail"]
    assert "Publish" in actions[-1]["reason"]


def test_follow_says_when_there_are_no_steps():
    assert "no numbered steps" in Follow().act("Do the job.", SEEN)["reason"]
