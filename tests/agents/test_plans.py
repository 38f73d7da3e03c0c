"""Plans as models really write them."""

import contextlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork.agents.seeact.plan import read_plan
from deskwork.agents.seeact.verbs import VERBS
from deskwork.core.actions import action_json
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.outcome import Usage
from deskwork.models.model import Reply
from deskwork.prompting.replies import UnusableReplyError, usable_text


def read(text, abilities=SCREEN_ACTIONS):
    return read_plan(usable_text(Reply(text, Usage())), abilities)


@pytest.mark.parametrize(
    "text",
    [
        "The form is empty.\n\nACTION: TYPE\nTARGET: the City field\nVALUE: `Oslo`",
        "**ACTION:** TYPE\n**TARGET:** the City field\n**VALUE:** Oslo",
        '**Action**: Type  \n**Target**: the City field  \n**Value**: "Oslo"',
        "**ACTION: TYPE**\n**TARGET: the City field**\n**VALUE: Oslo**",
        "### Action\ntype\n\n### Target\nthe City field\n\n### Value\n`Oslo`\n",
        "- action: `TYPE`\n- target: the City field\n- value: 'Oslo'",
        "1. ACTION: TYPE\n2. TARGET: the City field\n3. VALUE: “Oslo”",
        "ELEMENT: the City field\r\nACTION: TYPE\r\nVALUE: Oslo\r\n",
        "ACTION: TYPE, TARGET: the City field, VALUE: `Oslo`",
        "So:\n```\nACTION: TYPE\nTARGET: the City field\nVALUE: `Oslo`\n```\nThen I search.",
        "## Action\n```text\nACTION: TYPE\nTARGET: the City field\nVALUE:\n```\nOslo\n```\n```",
        "It says:\n```\ntarget: dev\n```\nACTION: TYPE\nTARGET: the City field\nVALUE: ```Oslo```",
        "<think>\nACTION: CLICK\n</think>\nACTION: TYPE\nTARGET: the City field\nVALUE: Oslo",
        "ACTION: CLICK\n</think>\nACTION: TYPE\nTARGET: the City field\nVALUE: Oslo",
        "Action: click in it and write\n\nACTION: TYPE\nTARGET: the City field\nVALUE: Oslo",
        "ACTION: TYPE\nTARGET: the City field\nVALUE: `Oslo` (the capital)\n\nThat should do.",
        'Here: {"action": "TYPE", "target": "the City field", "value": "Oslo"} as asked.',
        "ACTION: TYPE\nTARGET: the City field\nVALUE: Oslo\n" * 2,
    ],
)
def test_every_dress_of_one_plan(text):
    plan = read(text)
    assert (plan.verb, plan.targets, plan.value) == ("TYPE", ("the City field",), "Oslo")


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("a; b: c, VALUE: d", "a; b: c, VALUE: d"),
        ("` padded `", " padded "),
        ('`"exact phrase"`', '"exact phrase"'),
        ('"red" OR "blue"', '"red" OR "blue"'),
        ("`` `x` ``", "`x`"),
        ("``", ""),
        ('""', ""),
        ("`None`", "None"),
        ("__init__.py", "__init__.py"),
        ("`2**3**4`", "2**3**4"),
        (r"`C:\new\table`", r"C:\new\table"),
        ("{{secret:PASSWORD}}", "{{secret:PASSWORD}}"),
        ("shop:\n  target: dev", "shop:\n  target: dev"),
        ("\n```yaml\nACTION: x\n\nvalue: <think>\n```", "ACTION: x\n\nvalue: <think>"),
        ("```sql\nselect 1;\n  -- two\n```", "select 1;\n  -- two"),
        ("\n   ```\n   if a:\n       b\n   ```", "if a:\n    b"),
    ],
)
def test_a_value_arrives_exactly(written, typed):
    assert read(f"ACTION: TYPE\nVALUE: {written}").value == typed


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("CLICK the Save button", {"type": "click", "element": 1}),
        ("double-click\nTARGET: it\nVALUE: None", {"type": "click", "element": 1, "count": 2}),
        ("RIGHT_CLICK\nTARGET: it", {"type": "click", "element": 1, "button": "right"}),
        ("HOVER\nTARGET: it", {"type": "hover", "element": 1}),
        ("TYPE AND ENTER\nTARGET: N/A\nVALUE: ls", {"type": "type", "text": "ls\n"}),
        ("APPEND\nVALUE: x", {"type": "type", "text": "x", "replace": False}),
        ("SELECT\nTARGET: it\nVALUE: Red", {"type": "select", "element": 1, "option": "Red"}),
        ("UPLOAD\nTARGET: it\nVALUE: a.csv", {"type": "upload", "element": 1, "path": "a.csv"}),
        ("`PRESS ENTER`\nVALUE: None", {"type": "press", "keys": "ENTER"}),
        ("PRESS\nVALUE: `ctrl+s`\nIt saves.", {"type": "press", "keys": "ctrl+s"}),
        ("SCROLL UP\nTARGET: the page", {"type": "scroll", "dy": -300}),
        ("SCROLL\nVALUE: down", {"type": "scroll", "dy": 300}),
        ("SCROLL RIGHT\nTARGET: the table", {"type": "scroll", "element": 1, "dx": 400}),
        (
            "DRAG\nTARGET: it\nDESTINATION: there",
            {"type": "drag", "source": {"element": 1}, "target": {"element": 2}},
        ),
        ("GO TO\nVALUE: `localhost/a_b`", {"type": "goto", "url": "localhost/a_b"}),
        ("GO BACK", {"type": "back"}),
        ("Go forward.", {"type": "forward"}),
        ("NEW TAB\nVALUE: `None`", {"type": "new_tab"}),
        ("SWITCH TAB\nVALUE: tab 0", {"type": "switch_tab", "index": 0}),
        ("CLOSE TAB", {"type": "close_tab"}),
        ("ACCEPT DIALOG\nVALUE: Ada", {"type": "dialog", "accept": True, "text": "Ada"}),
        ("DISMISS DIALOG", {"type": "dialog", "accept": False}),
        ("WAIT\nVALUE: 600 seconds", {"type": "wait", "seconds": 60}),
        ("NONE", {"type": "wait", "seconds": 0}),
        ("SAY\nVALUE: Hello", {"type": "wait", "seconds": 0}),
        ("TERMINATE\nVALUE: One.\n\nTwo.", {"type": "done", "answer": "One.\n\nTwo."}),
        ("GIVE UP\nVALUE: It is sold out.", {"type": "fail", "reason": "It is sold out."}),
    ],
)
def test_each_verb_becomes_its_action(text, action):
    plan = read(f"ACTION: {text}")
    aims = [{"element": number} for number, _ in enumerate(plan.targets, 1)]
    assert action_json(plan.action(aims, (800, 600))) == action


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I'm sorry, I can't help with that.", "no line `ACTION:`"),
        ("ACTION: TELEPORT", "one of the listed actions"),
        ("ACTION: CLICK\nTARGET: None", "needs a line `TARGET:`"),
        ("ACTION: TYPE\nTARGET: it\nVALUE: None", "needs a line `VALUE:`"),
        ("ACTION: DRAG\nTARGET: it", "DESTINATION"),
        ("ACTION: SWITCH TAB\nVALUE: the other", "a number"),
        ("ACTION: PRESS\nVALUE: ``", "keys"),
        ("ACTION: PRESS ESCAPE\nACTION: CLICK\nTARGET: b", "several actions"),
        ("ACTION: CLICK\nTARGET: a\nACTION: CLICK\nTARGET: b", "several actions"),
        ('ACTION: TYPE\nVALUE: "a\\nb"', "backslashes"),
        ("ACTION: TYPE\nVALUE: Oslo\n\nThen I will search.", "where it ends"),
        ("ACTION: TYPE\nVALUE: `a` then `b`", "where it ends"),
        ("ACTION: TYPE\nVALUE:\n```\nrm -r build/", "not closed"),
        ("<think>ACTION: GO BACK", "no answer"),
    ],
)
def test_what_cannot_be_used_says_why(text, reason):
    with pytest.raises(UnusableReplyError, match=reason):
        read(text)


def test_an_action_that_the_environment_lacks_is_returned():
    with pytest.raises(UnusableReplyError, match="GO BACK is not possible"):
        read("ACTION: GO BACK", {"click", "done"})


FRAGMENTS = [
    "ACTION:",
    "TARGET: ",
    "VALUE: ",
    "value:",
    "```",
    "`",
    "**",
    '"',
    "\n",
    " ",
    "{",
    "\\",
]
FRAGMENTS += ["</think>", "<think>", "#", ";", "None", "9", *VERBS]
SOUP = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=14).map("".join)
DRESSES = st.sampled_from(["{}: ", "**{}:** ", "**{}**: ", "- {}: ", "## {}\n"])


@given(SOUP.filter(lambda text: "\r" not in text), DRESSES, st.sampled_from([str.upper, str.title]))
def test_any_value_survives_a_fenced_block(value, dress, case):
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", value))])
    action, label = (dress.format(case(name)) for name in ("action", "value"))
    assert read(f"Next.\n{action}TYPE\n{label}\n{fence}\n{value}\n{fence}").value == value


@given(SOUP.map(lambda text: re.sub("[`\r\n]", "", text)).filter(bool), DRESSES)
def test_any_line_survives_backticks(value, dress):
    assert read(f"ACTION: TYPE\n{dress.format('VALUE')}`{value}`").value == value


@given(st.text(min_size=1).map("x{}".format))
def test_any_value_survives_json(value):
    assert read(json.dumps({"action": "TYPE", "value": value})).value == value


@given(st.sampled_from(["", *(f"ACTION: {verb}\n" for verb in VERBS)]), SOUP)
def test_any_reply_is_a_plan_or_a_reason(opening, rest):
    with contextlib.suppress(UnusableReplyError):
        plan = read(opening + rest)
        assert plan.action([{"element": 1} for _ in plan.targets], (8, 6)).type in SCREEN_ACTIONS
