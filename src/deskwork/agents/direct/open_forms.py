"""Reading the forms that open GUI models were trained to write. Their code is read, never run."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

from deskwork.agents.direct.spellings import Fields
from deskwork.core.syntax import parse_python
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.replies import Block, UnusableReplyError, lines_and_blocks
from deskwork.prompting.replies.objects import json_objects

# How long each model's makers let it wait, when it gives no time.
UI_TARS_WAIT = 5
OPENCUA_WAIT = 20

_ACTION_LINE = re.compile(r"^[ *]*Action[ *]*:[\s*`]*(?=\w+\()", re.MULTILINE)
# UI-TARS often leaves the quotes and line breaks in its text unescaped.
_LOOSE_TEXT = re.compile(r"(type|finished)\(content=(['\"])(.*)\2\)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t"}
_TOOL_CALL = re.compile(r"<tool_call>\s*(?=\{)")

_CLICKS = ("click", "leftClick", "doubleClick", "tripleClick", "rightClick", "middleClick")
# The arguments that may be given without their names.
_POSITIONS = {
    **dict.fromkeys((*_CLICKS, "triple_click", "moveTo", "dragTo"), ("x", "y", "duration")),
    **dict.fromkeys(("mouseDown", "mouseUp"), ("x", "y", "button")),
    **dict.fromkeys(("scroll", "vscroll", "hscroll"), ("clicks", "x", "y")),
    **dict.fromkeys(("write", "typewrite"), ("message", "interval")),
    **dict.fromkeys(("keyDown", "keyUp"), ("key",)),
    "click": ("x", "y", "clicks", "interval", "button"),
    "press": ("keys", "presses", "interval"),
    "sleep": ("seconds",),
    "wait": ("seconds",),
    "terminate": ("status", "answer"),
}


def read_ui_tars(text: str, frame: Frame) -> list[Fields]:
    if not (start := _ACTION_LINE.search(text)) and not re.match(r"\w+\(", text):
        raise UnusableReplyError("It has no line `Action:` with a call such as click(...).")
    code = text[start.end() if start else 0 :].strip().rstrip("`").strip()
    try:
        calls = [{"type": name} | named for name, _, named in _calls(code)]
    except UnusableReplyError:
        if not (loose := _LOOSE_TEXT.fullmatch(code)):
            raise
        content = re.sub(r"\\(['\"\\nt])", lambda m: _ESCAPES.get(m[1], m[1]), loose[3])
        calls = [{"type": loose[1], "content": content}]
    for call in calls:
        if isinstance(keys := call.get("key"), str):
            call["key"] = "+".join(keys.split())
        if call["type"] == "wait":
            call.setdefault("seconds", UI_TARS_WAIT)
        # In this form a key is held by `press`, and let go by `release`.
        if any(other["type"] in ("release", "key_up") for other in calls):
            held = {"press": "key_down", "release": "key_up"}
            call["type"] = held.get(call["type"], call["type"])
    return [{key: value for key, value in call.items() if value != ""} for call in calls]


def read_qwen_vl(text: str, frame: Frame) -> list[Fields]:
    """Each `<tool_call>` holds one JSON object. The words before the first are only words."""
    if not (first := _TOOL_CALL.search(text)):
        return json_objects(text)
    return json_objects(re.sub(r"\}\s*</tool_call>\s*<tool_call>\s*", "}\n", text[first.end() :]))


def read_opencua(text: str, frame: Frame) -> list[Fields]:
    blocks = [part for part in lines_and_blocks(text) if isinstance(part, Block)]
    if blocks and not blocks[-1].closed:
        raise UnusableReplyError("A fenced block in it is not closed.")
    code = blocks[-1].text if blocks else text.rpartition("Code:")[2]
    return [
        fields
        for call in _calls(textwrap.dedent(code).strip())
        for fields in _from_pyautogui(*call, frame)
    ]


def _from_pyautogui(name: str, given: list[Any], named: Fields, frame: Frame) -> list[Fields]:
    if name == "hotkey":
        keys = named.get("keys", given[0] if given and isinstance(given[0], list) else given)
        return [{"type": "hotkey", "keys": keys}]
    if name not in _POSITIONS:
        raise UnusableReplyError(f"{name[:50]} is not one of the functions on offer.")
    if given and isinstance(given[0], tuple):
        given = [*given[0], *given[1:]]
    fields = dict(zip(_POSITIONS[name], given, strict=False)) | named
    for timing in ("duration", "interval", *["button"] * (name == "dragTo")):
        fields.pop(timing, None)
    x, y = fields.get("x"), fields.get("y")
    if isinstance(x, float) and isinstance(y, float) and x <= 1 and y <= 1:
        fields |= {"x": x * frame.extent[0], "y": y * frame.extent[1]}  # Shares of the screen.
    if name == "wait":
        fields.setdefault("seconds", OPENCUA_WAIT)
    if name == "press" and isinstance(keys := fields.get("keys"), list):
        return [fields | {"type": "press", "keys": key} for key in keys]
    return [fields | {"type": name.replace("vscroll", "scroll")}]


def _calls(code: str) -> Iterator[tuple[str, list[Any], Fields]]:
    """Each call's function, without its module, and its arguments."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About escapes such as \d.
            statements = parse_python(code).body
        for statement in statements:
            match statement:
                case ast.Import():
                    pass
                case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name), given, named)):
                    values = {str(each.arg): ast.literal_eval(each.value) for each in named}
                    yield name, [*map(ast.literal_eval, given)], values
                case _:
                    raise ValueError
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise UnusableReplyError(
            "Its action should be calls, one on a line, with only plain values as arguments."
        ) from None


READERS = {"ui-tars": read_ui_tars, "qwen-vl": read_qwen_vl, "opencua": read_opencua}
