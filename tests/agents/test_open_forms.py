"""Open GUI models' own forms, and the ways in which other models spell an action."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from models.server import Provider, picture
from models.wire import chat

from deskwork.agents.direct import Direct
from deskwork.agents.direct.json_actions import read_actions
from deskwork.core.actions import Click, Done, Drag, Fail, Hover, Press, Scroll, Type, Wait
from deskwork.core.agent import OPEN_FORMS, AgentOptions
from deskwork.core.observation import Observation
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.replies import UnusableReplyError

# Whole patches, so that a picture is sent as it is.
SEEN = Observation(picture((1120, 560)), [], "")
AT = {"x": 112, "y": 56}


def read(form, text, seen=SEEN, **given):
    options = AgentOptions(actions=form, **given)
    return read_actions(text, seen, Frame(seen.screenshot, options), options)


def qwen(**arguments):
    call = json.dumps({"name": "computer_use", "arguments": arguments})
    return f'Action: Press {{"Go"}}.\n<tool_call>\n{call}\n</tool_call>'


@pytest.mark.parametrize(
    ("call", "actions"),
    [
        ("click(start_box='<|box_start|>(112,56)<|box_end|>')", [Click(**AT)]),
        ("click(point='<point>112 56</point>')", [Click(**AT)]),
        ("left_double(start_box='[100, 50, 124, 62]')", [Click(count=2, **AT)]),
        ("right_single(start_box='(112,56)')", [Click(button="right", **AT)]),
        ("drag(start_box='(1,2)', end_box='(3,4)')", [Drag(source=[1, 2], target=[3, 4])]),
        ("hotkey(key='ctrl shift t')", [Press(keys="ctrl+shift+t")]),
        (r"type(content='it\'s\n')", [Type(text="it's\n")]),
        ("type(content='print('a')\nAction: b')", [Type(text="print('a')\nAction: b")]),
        ("scroll(start_box='(112,56)', direction='up')", [Scroll(dy=-600, **AT)]),
        ("hotkey(key='enter')\n\nwait()", [Press(keys="enter"), Wait(seconds=5)]),
        ("finished(content='42')", [Done(answer="42")]),
        ("finished()", [Done()]),
        ("call_user()", [Fail()]),
    ],
)
def test_ui_tars(call, actions):
    assert read("ui-tars", f"Thought: The Action: is clear (I think).\nAction: {call}") == actions


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        (qwen(action="left_click", coordinate=[100, 100]), [Click(**AT)]),
        (qwen(action="triple_click", coordinate=[100, 100]), [Click(count=3, **AT)]),
        (qwen(action="key", keys=["super", "a"]), [Press(keys="super+a")]),
        (qwen(action="type", text="</tool_call>"), [Type(text="</tool_call>")]),
        (qwen(action="scroll", pixels=-3), [Scroll(dy=360)]),
        (qwen(action="scroll", pixels=500, coordinate=[100, 100]), [Scroll(dy=-500, **AT)]),
        (qwen(action="hscroll", pixels=2), [Scroll(dx=240)]),
        (qwen(action="wait", time=600), [Wait(seconds=60)]),
        (qwen(action="answer", text="42"), [Done(answer="42")]),
        (qwen(action="terminate", status="success"), [Done()]),
        (qwen(action="terminate", status="failure"), [Fail()]),
    ],
)
def test_qwen_vl(text, actions):
    assert read("qwen-vl", text) == actions


@pytest.mark.parametrize(
    ("code", "actions"),
    [
        ("pyautogui.click(x=112, y=56)", [Click(**AT)]),
        ("pyautogui.doubleClick(0.1, 0.1)", [Click(count=2, **AT)]),
        ("computer.triple_click(x=112, y=56)", [Click(count=3, **AT)]),
        (
            "pyautogui.moveTo(112, 56)\npyautogui.dragTo(3, 4, button='left', duration=1)",
            [Hover(**AT), Drag(source=AT, target=[3, 4])],
        ),
        ("pyautogui.moveTo(112, 56); pyautogui.scroll(-2)", [Hover(**AT), Scroll(dy=240, **AT)]),
        ("import pyautogui\npyautogui.write(message='é\\n')", [Type(text="é\n")]),
        ("pyautogui.hotkey(['ctrl', 'c'])", [Press(keys="ctrl+c")]),
        ("pyautogui.press(['a', 'b'])", [Press(keys="a"), Press(keys="b")]),
        ("pyautogui.press('down', presses=3)", [Press(keys="down", repeat=3)]),
        ("computer.wait()", [Wait(seconds=20)]),
        ("computer.terminate(status='success', answer='No failure')", [Done(answer="No failure")]),
        ("computer.terminate(status='failure')", [Fail()]),
    ],
)
def test_opencua(code, actions):
    text = f"## Thought:\nNot\n```\nback()\n```\n## Action:\nGo.\n## Code:\n```python\n{code}\n```"
    assert read("opencua", text) == actions


@pytest.mark.parametrize("code", ["os.system('ls')", "pyautogui.write(open('a').read())", "a = 1"])
def test_opencuas_code_is_only_ever_read(code):
    with pytest.raises(UnusableReplyError):
        read("opencua", f"```python\n{code}\n```")


@pytest.mark.parametrize(
    ("spelt", "action"),
    [
        ({"action": "left_click", "coordinate": [112, 56]}, Click(**AT)),
        ({"type": "click", "coordinate": [112, 56]}, Click(**AT)),
        ({"action": "click_element", "element": "The Save button", **AT}, Click(**AT)),
        ({"type": "doubleClick", "element_id": 3}, Click(element=3, count=2)),
        ({"name": "click", "arguments": '{"element": 3}'}, Click(element=3)),
        ({"action": "key", "text": "ctrl+s"}, Press(keys="ctrl+s")),
        ({"type": "keypress", "keys": ["CTRL", "S"]}, Press(keys="CTRL+S")),
        ({"action": "scroll", "scroll_direction": "down", "scroll_amount": 2}, Scroll(dy=240)),
        ({"type": "scroll", "scroll_y": 50, **AT}, Scroll(dy=50, **AT)),
        (
            {"action": "left_click_drag", "start_coordinate": [1, 2], "coordinate": [3, 4]},
            Drag(source=[1, 2], target=[3, 4]),
        ),
    ],
)
def test_common_spellings(spelt, action):
    assert read("json", json.dumps(spelt)) == [action]


@pytest.mark.parametrize(
    ("form", "model", "text"),
    [
        ("ui-tars", "UI-TARS-1.5-7B", "Action: click(start_box='(1449,819)')"),
        ("ui-tars", "my-tuning", "Action: click(start_box='(1449,819)')"),
        ("ui-tars", "UI-TARS-72B-DPO", "Action: click(start_box='(750,750)')"),
        ("qwen-vl", "Qwen3-VL-8B", qwen(action="left_click", coordinate=[750, 750])),
        ("qwen-vl", "Qwen2.5-VL-7B", qwen(action="left_click", coordinate=[1449, 819])),
        ("opencua", "OpenCUA-7B", "```python\npyautogui.click(x=1449, y=819)\n```"),
    ],
)
def test_each_model_points_in_its_own_units(form, model, text):
    seen = Observation(picture((1920, 1080)), [], "")
    assert read(form, text, seen, model=f"openai:{model}") == [Click(x=1440, y=810)]


def test_calls_that_a_server_took_out_of_the_text_are_done_at_the_pointer():
    def called(*actions):
        functions = [{"name": "computer_use", "arguments": json.dumps(each)} for each in actions]
        calls = [{"id": "1", "type": "function", "function": each} for each in functions]
        return chat(None, "tool_calls", tool_calls=calls)

    move = {"action": "mouse_move", "coordinate": [100, 100]}
    drag = {"action": "left_click_drag", "coordinate": [500, 500]}
    with contextlib.closing(Provider()) as server:
        server.script(called(move), called(drag, {"action": "left_click"}))
        agent = Direct(server.options("openai:x", actions="qwen-vl"))
        actions = [agent.act("Drag.", SEEN).action for _ in range(3)]
    assert actions == [Hover(**AT), Drag(source=AT, target=[560, 280]), Click(x=560, y=280)]
    assert "<tools>" in server.requests[0].text and "as text" not in server.requests[0].text


NAMES = ["click", "drag", "scroll", "type", "hotkey", "press", "wait", "terminate", "dragTo"]
KEYS = ["x", "y", "coordinate", "start_box", "keys", "key", "pixels", "direction", "path", "type"]
values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.text("1, ()a", max_size=6),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=4,
)


@given(
    st.sampled_from([*OPEN_FORMS, "json"]),
    st.sampled_from(NAMES),
    st.dictionaries(st.sampled_from(KEYS), values, max_size=3),
)
def test_any_arguments_give_actions_or_a_reason(form, name, fields):
    call = f"{name}({', '.join(f'{key}={value!r}' for key, value in fields.items())})"
    text = call if form in ("ui-tars", "opencua") else json.dumps({"action": name} | fields)
    with contextlib.suppress(UnusableReplyError):
        assert read(form, text)
