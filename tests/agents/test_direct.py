"""The one-call agent, and replies in both of its action spaces."""

import contextlib
import json
from dataclasses import replace

import pytest
from agents.playing import element, screen
from agents.scripted_model import Ended, saying
from hypothesis import given
from hypothesis import strategies as st

from deskwork.agents.direct import Direct, code_actions, json_actions
from deskwork.agents.direct.agent import MAX_UNUSABLE
from deskwork.core.actions import Back, Click, Done, Drag, Fail, Press, Python, Scroll, Type, Wait
from deskwork.core.agent import AgentOptions
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.errors import UsageError
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.replies import UnusableReplyError

SEEN = screen(element(1, "Save"))
WITH_CODE = SCREEN_ACTIONS | {"python"}
CLICK = '{"type": "click", "element": 1}'


def read(space, text, **given):
    options = AgentOptions(abilities=WITH_CODE, **given)
    return space.read_actions(text, SEEN, Frame(SEEN.screenshot, options), options)


@pytest.mark.parametrize(
    "text",
    [
        CLICK,
        f"I will save.\n```json\n{CLICK}\n```\nThen I will check.",
        f"```JSON {CLICK}```",
        f"Saving: ```\n[{CLICK}]```",
        f"My action is {CLICK}, which saves.",
        "The field now holds {{secret:PASSWORD}}.\n" + CLICK,
        f'Since {{"type": "back"}} failed:\n{CLICK}',
        f'```python\nd = {{1: 2}}\n```\nNot {{"type": "back"}} but\n```json\n{CLICK}\n```',
        f'{{"thought": "Save it.", "action": {CLICK}}}',
        '{"Action": "CLICK", "element": "[1]", "x": null, "reasoning": "It saves."}',
        '{"action_type": "CLICK", "parameters": {"element": 1}}',
    ],
)
def test_every_dress_of_one_json_action(text):
    assert read(json_actions, text) == [Click(element=1)]


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        (
            f'```json\n{CLICK}\n```\nand\n```json\n{{"type": "back"}}\n```',
            [Click(element=1), Back()],
        ),
        ('{"type": "type", "text": "a;\n  b"}', [Type(text="a;\n  b")]),
        ('{"type": "press", "keys": ["ctrl", "s"]}', [Press(keys="ctrl+s")]),
        ("```DONE```", [Done()]),
    ],
)
def test_json_actions(text, actions):
    assert read(json_actions, text) == actions


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I cannot help with that.", "no action"),
        ("{'type': 'back'}", "not valid"),
        ('{type: "back"}\n' + CLICK, "not valid"),
        (f'```json\n[{{"type": "type", "text": "a"b"}}, {CLICK}]\n```', "not valid"),
        (f'Either {CLICK} or {{"type": "back"}}.', "several objects"),
        ('{"type": "clik"}', "Nearest: click"),
        ('{"type": "click"}', "give a target"),
        ('{"type": "python", "code": "1"}', "not possible"),
    ],
)
def test_json_that_cannot_be_used_says_why(text, reason):
    with pytest.raises(UnusableReplyError, match=reason):
        read(json_actions, text)


def test_points_and_distances_come_back_to_the_screen():
    text = """[{"type": "click", "x": 500, "y": 500}, {"type": "scroll", "dy": 500},
        {"type": "drag", "source": 1, "target": [250, 100]}]"""
    assert read(json_actions, text, coordinates="thousandths") == [
        Click(x=400, y=300),
        Scroll(dy=300),
        Drag(source=1, target=[200, 60]),
    ]


def test_a_scroll_to_the_very_end_is_still_an_action_once_it_is_scaled():
    text = '{"type": "scroll", "dx": -999999, "dy": 999999}'
    assert read(json_actions, text, image_edge=400) == [Scroll(dx=-1e6, dy=1e6)]


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("```python\nwrite('a; b'); f()\n```", [Python(code="write('a; b'); f()")]),
        ("```\na()\n```\nthen\n```\nb()\n```", [Python(code="a()"), Python(code="b()")]),
        ("It said\n```\nError\n```\nso\n```Python\na()\n```\nDone.", [Python(code="a()")]),
        ("1. Go:\n   ```py\n   if a:\n       b()\n   ```", [Python(code="if a:\n    b()")]),
        ("```python\na()\nDONE\n```", [Python(code="a()"), Done()]),
        ("```python\nDONE = 1\n```", [Python(code="DONE = 1")]),
        ("pyautogui.press('a')", [Python(code="pyautogui.press('a')")]),
        (
            "```python\nf(element_1, element_9)\n```",
            [Python(code="element_1 = (115, 12)\nf(element_1, element_9)")],
        ),
        ("```WAIT```", [Wait(seconds=2)]),
        ("```text\nwait 600\n```", [Wait(seconds=60)]),
        ("All is saved.\n\n**DONE**", [Done()]),
        ("```\nDONE: one\ntwo\n```", [Done(answer="one\ntwo")]),
        ("No way.\n**FAIL:** It is locked.", [Fail(reason="It is locked.")]),
    ],
)
def test_code_actions(text, actions):
    assert read(code_actions, text) == actions


@pytest.mark.parametrize("text", ["Sorry, no.", "```bash\nls\n```", "```python\nos.remove(a"])
def test_a_reply_without_whole_code_is_returned(text):
    with pytest.raises(UnusableReplyError):
        read(code_actions, text)


FRAGMENTS = ["```", "json", "python", "\n", "{", "}", "[", "]", '"', ";", "DONE", "WAIT 3", CLICK]
SOUP = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=12).map("".join)


@given(SOUP, st.sampled_from(["{}", "So:\n```json\n{}\n```\nOK?", "I send {} now."]), st.booleans())
def test_any_text_survives_json(text, dress, escaped):
    action = json.dumps({"type": "type", "text": text}, ensure_ascii=escaped)
    assert read(json_actions, dress.format(action)) == [Type(text=text)]


@given(st.lists(SOUP, min_size=1, max_size=3))
def test_any_text_survives_code(texts):
    blocks = [f"pyautogui.write({text!r})" for text in texts]
    reply = "\nThen:\n".join(f"```python\n{block}\n```" for block in blocks)
    assert [action.code for action in read(code_actions, reply)] == blocks


@given(st.sampled_from([json_actions, code_actions]), SOUP)
def test_any_reply_is_actions_or_a_reason(space, text):
    with contextlib.suppress(UnusableReplyError):
        assert {action.type for action in read(space, text)} & WITH_CODE


def steps(server, screens, **options):
    agent = Direct(server.options(**options))
    return [agent.act("Save it.", seen) for seen in screens]


def test_blocks_run_one_a_step_until_one_fails(server):
    server.script = saying("```\na()\n```\n```\nb()\n```\n```\nDONE\n```", "FAIL")
    ran, broke = replace(SEEN, output="first"), replace(SEEN, error="NameError: b")
    decisions = steps(server, [SEEN, ran, broke], actions="pyautogui", abilities=WITH_CODE)
    assert [d.action for d in decisions] == [Python(code="a()"), Python(code="b()"), Fail()]
    assert [d.usage.calls for d in decisions] == [1, 0, 1]
    assert server.requests[1].data_after("What happened") == (
        "Action 1: Done.\nIt printed:\nfirst\n"
        "Action 2: FAILED: NameError: b\nThe 1 after it did not run."
    )


@pytest.mark.parametrize("history", [0, 2])
def test_the_history_is_a_window(server, history):
    server.script = saying(CLICK)
    steps(server, [screen(text=f"Screen {n}") for n in range(5)], history=history)
    last = server.requests[-1]
    assert [n for n in range(5) if f"Screen {n}" in last.everything] == [*range(4 - history, 5)]
    assert [role for role, _, _ in last.turns] == ["user", "assistant"] * history + ["user"]


def test_unusable_replies_are_explained_and_bounded(server):
    server.script = saying(Ended(CLICK, "length"), CLICK, "")
    decisions = steps(server, [SEEN] * (2 + MAX_UNUSABLE))
    kinds = [decision.action.type for decision in decisions]
    assert kinds == ["wait", "click", *["wait"] * (MAX_UNUSABLE - 1), "fail"]
    assert ["cut off" in request.text for request in server.requests[:3]] == [False, True, False]


def test_the_prompt_offers_only_what_can_be_used(server):
    server.script = saying(CLICK)
    steps(server, [SEEN], observation="screenshot", abilities=frozenset({"click", "done"}))
    steps(server, [SEEN], observation="a11y")
    by_sight, by_text = server.requests
    assert '"element"' not in by_sight.system and '"goto"' not in by_sight.system
    assert '"Save"' not in by_sight.text and "800x600" in by_sight.system
    assert '"x"' not in by_text.system and '"goto"' in by_text.system


def test_code_needs_a_sandbox(server):
    with pytest.raises(UsageError, match="--actions json"):
        Direct.check_options(server.options(actions="pyautogui"))
