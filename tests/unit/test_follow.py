"""Reading tutorials, and finding their targets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork import Box, Element, Find, Observation, steps
from deskwork.agents.follow.agent import LOOKS, Follow
from deskwork.agents.follow.parser import ParsedAction, read_actions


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
    ("sentence", "actions"),
    [
        ('Click "Run and wait".', [ParsedAction({"type": "click"}, {"element": '"Run and wait"'})]),
        (
            "In the Run menu, double-click the icon to open it.",
            [ParsedAction({"type": "click", "count": 2}, {"element": "the icon in the Run menu"})],
        ),
        (
            "Type `click. Save` into the Name field and press Enter.",
            [
                ParsedAction(
                    {"type": "type", "text": "click. Save", "replace": True},
                    {"element": "the Name field"},
                ),
                ParsedAction({"type": "press", "keys": "Enter"}),
            ],
        ),
        ("Press Ctrl+S to save.", [ParsedAction({"type": "press", "keys": "Ctrl+S"})]),
        ("Press the red button.", [ParsedAction({"type": "click"}, {"element": "the red button"})]),
        (
            "Select `Large` from the Size dropdown.",
            [ParsedAction({"type": "select", "option": "Large"}, {"element": "the Size dropdown"})],
        ),
        (
            "Drag the card onto the tray.",
            [ParsedAction({"type": "drag"}, {"source": "the card", "target": "the tray"})],
        ),
        ("Wait until it says `Done`.", [ParsedAction(None, after="Done")]),
        ("Do not click the Delete button.", []),
        (
            "Untick the Gift box.",
            [ParsedAction({"type": "click"}, {"element": "the Gift box"}, ticked=False)],
        ),
        (
            'Turn off the "Header" switch.',
            [ParsedAction({"type": "click"}, {"element": 'the "Header" switch'}, ticked=False)],
        ),
        (
            "Point at the Admin menu.",
            [ParsedAction({"type": "hover"}, {"element": "the Admin menu"})],
        ),
        ("In its place, type `x`.", [ParsedAction({"type": "type", "text": "x", "replace": True})]),
        (
            "At the end of the file, add `x`.",
            [
                ParsedAction(
                    {"type": "type", "text": "x", "replace": False}, {"element": "the file"}
                )
            ],
        ),
        (
            "Go to http://shop.example/a.",
            [ParsedAction({"type": "goto", "url": "http://shop.example/a"})],
        ),
        ("Do not end it with `exit`.", []),
        ("Make sure to click Save.", [ParsedAction({"type": "click"}, {"element": "Save"})]),
        ("Check that the list is open now.", []),
        ("Give up.", [ParsedAction({"type": "fail", "reason": "Give up"})]),
        ("The table now has three rows.", []),
    ],
)
def test_sentences(sentence, actions):
    assert read_actions(f"Open the goal.\n\n1. {sentence}") == actions


@given(st.text('ab `"\n1.{}', min_size=1, max_size=20))
def test_any_typed_text_is_read_back_exactly(text):
    step = steps.write("Type {} into the Name field.", text, Find("textbox"))
    [move, _] = read_actions(f"1. {step.sentence}\n2. Press Enter.")
    assert move.action["text"] == text
    assert move.targets == {"element": "the Name field"}


@given(st.lists(st.sampled_from([*'`"\n,.', "1. ", "type ", "run ", "drag ", "to ", "```", "x"])))
def test_any_instruction_can_be_read(pieces):
    assert all(move.action or move.after is not None for move in read_actions("".join(pieces)))


def test_follow_acts_and_ends():
    agent, instruction = Follow(), "1. Click the Save button."
    assert agent.act(instruction, SEEN) == {"type": "click", "element": 1}
    assert agent.act(instruction, SEEN) == {"type": "done"}


@pytest.mark.parametrize(
    ("sentence", "role", "action"),
    [
        ('Choose `Large` under "Size".', "combobox", {"type": "select", "option": "Large"}),
        ('Set "Size" to `Large`.', "combobox", {"type": "select", "option": "Large"}),
        ('Set "Size" to `Large`.', "textbox", {"type": "type", "text": "Large"}),
        ("Leave with `exit`.", "terminal", {"type": "type", "text": "exit\n"}),
        ("Run `ls`.", "terminal", {"type": "type", "text": "ls\n"}),
    ],
)
def test_the_screen_settles_what_a_sentence_leaves_open(sentence, role, action):
    seen = screen(("button", "Kill Terminal"), (role, "Size"))
    assert Follow().act(f"1. {sentence}", seen) == action | {"element": 2}


def test_a_guess_at_a_command_is_passed_over_where_there_is_no_terminal():
    assert Follow().act("1. The name begins with `old`.", SEEN) == {"type": "done"}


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
