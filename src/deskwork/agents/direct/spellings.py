"""The ways in which models spell an action, put into Deskwork's. Points are not scaled."""

import json
import re
from contextlib import suppress
from typing import Any

from deskwork.core.actions import MAX_WAIT_SECONDS
from deskwork.core.errors import ActionError
from deskwork.core.input_actions import NOTCH_PIXELS
from deskwork.prompting.coordinates import Frame

Fields = dict[str, Any]

DEFAULT_NOTCHES = 5
# Qwen-VL calls its amount "pixels", but mostly means notches. No one means more notches than this.
MAX_NOTCHES = 30

_NAMES_OF_TYPE = ("type", "action", "action_type", "name")
_ASIDES = ("thought", "reasoning", "explanation", "comment", "note")
_SPELLINGS: dict[str, Fields] = {
    "left_click left_single click_element tap": {"type": "click"},
    "double_click left_double": {"type": "click", "count": 2},
    "triple_click": {"type": "click", "count": 3},
    "right_click right_single": {"type": "click", "button": "right"},
    "middle_click": {"type": "click", "button": "middle"},
    "mouse_move move move_to": {"type": "hover"},
    "type_text write typewrite input input_text fill": {"type": "type"},
    "key keypress key_press press_key press_keys hotkey": {"type": "press"},
    "left_click_drag drag_to drag_and_drop": {"type": "drag"},
    "left_mouse_down": {"type": "mouse_down"},
    "left_mouse_up": {"type": "mouse_up"},
    "navigate visit_url open_url": {"type": "goto"},
    "go_back": {"type": "back"},
    "sleep": {"type": "wait"},
    "screenshot": {"type": "wait", "seconds": 0},
    "finish finished answer terminate": {"type": "done"},
    "call_user give_up": {"type": "fail"},
}
_TYPES = {name: fields for names, fields in _SPELLINGS.items() for name in names.split()}
# For a type, each field's other names.
_FIELDS = {
    "click": {"count": "clicks num_clicks"},
    "type": {"text": "content value message"},
    "select": {"option": "value text"},
    "press": {"keys": "key text", "repeat": "presses"},
    "wait": {"seconds": "time duration"},
    "done": {"answer": "content text"},
    "fail": {"reason": "content text answer"},
    "drag": {
        "source": "start_coordinate start_box start_point from start",
        "target": "end_coordinate end_box end_point coordinate to end",
    },
    "scroll": {
        "direction": "scroll_direction",
        "amount": "scroll_amount clicks",
        "dx": "scroll_x",
        "dy": "scroll_y",
    },
}
_NAMES_OF_POINT = "coordinate coordinates point position start_box"
_DIRECTIONS = {"up": ("dy", -1), "down": ("dy", 1), "left": ("dx", -1), "right": ("dx", 1)}
_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d+)?")


def respelled(given: Any, frame: Frame) -> Any:
    """What is not understood is left as it is, for the reader of actions to name."""
    if not isinstance(given, dict):
        return given
    fields = _flat(given)
    name = next((fields.pop(key) for key in _NAMES_OF_TYPE if key in fields), None)
    if not isinstance(name, str):
        return fields
    name = re.sub(r"[ -]|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()
    fields = {"type": name} | _TYPES.get(name, {}) | fields
    if name == "terminate" and str(fields.pop("status", "")).lower().startswith("fail"):
        fields["type"] = "fail"
    if name == "hscroll":
        fields |= {"type": "scroll", "direction": fields.get("direction", "right")}
    for ours, others in _FIELDS.get(fields["type"], {}).items():
        _rename(fields, ours, others)
    _respell_target(fields)
    if fields["type"] == "scroll":
        _respell_distance(fields, frame)
    if isinstance(keys := fields.get("keys"), list) and (name != "press" or _is_chord(keys)):
        fields["keys"] = "+".join(map(str, keys))
    if isinstance(seconds := fields.get("seconds"), int | float):
        fields["seconds"] = min(seconds, MAX_WAIT_SECONDS)
    return {key: value for key, value in fields.items() if key not in _ASIDES}


def _flat(given: Fields) -> Fields:
    """A function's arguments beside its name, or in its place if they name an action."""
    fields = {key.lower(): value for key, value in given.items() if value is not None}
    for key in ("parameters", "arguments"):
        inner = fields.get(key)
        with suppress(TypeError, ValueError, RecursionError):
            inner = json.loads(inner)  # type: ignore[arg-type]
        if isinstance(inner, dict):
            del fields[key]
            if inner.keys() & {"action", "type"}:
                fields.pop("name", None)
            fields |= {name.lower(): value for name, value in inner.items() if value is not None}
    return fields


def _rename(fields: Fields, ours: str, others: str) -> None:
    for other in others.split():
        if other in fields and ours not in fields:
            fields[ours] = fields.pop(other)


def _respell_target(fields: Fields) -> None:
    _rename(fields, "element", "element_id id")
    if isinstance(element := fields.get("element"), str):
        fields["element"] = element.strip("[]")
        if "x" in fields and not fields["element"].isdigit():
            del fields["element"]  # It only describes what is at the point.
    if fields["type"] == "drag":
        if isinstance(path := fields.get("path"), list) and len(path) > 1:
            fields["source"], *fields["waypoints"], fields["target"] = fields.pop("path")
        if "x" in fields and "y" in fields and "target" not in fields:
            fields["target"] = [fields.pop("x"), fields.pop("y")]
        fields.pop("duration", None)
        for end in ("source", "target"):
            if place := _point(fields.get(end)):
                fields[end] = place
        return
    for name in _NAMES_OF_POINT.split():
        if "x" not in fields and (place := _point(fields.get(name))):
            del fields[name]
            fields |= place


def _point(given: Any) -> Fields | None:
    """A pair of numbers, or the middle of a box of four, in a list or in any text."""
    if isinstance(given, dict):
        return given if given.keys() == {"x", "y"} else None
    if not isinstance(given, str | list | tuple):
        return None
    numbers = [*map(float, _NUMBER.findall(str(given)))]
    if len(numbers) not in (2, 4):
        return None
    return {"x": (numbers[0] + numbers[-2]) / 2, "y": (numbers[1] + numbers[-1]) / 2}


def _respell_distance(fields: Fields, frame: Frame) -> None:
    """With no direction, an amount above zero is up, as in pyautogui."""
    if not fields.keys() & {"direction", "amount", "pixels"} or fields.keys() & {"dx", "dy"}:
        return
    way = _DIRECTIONS.get(str(fields.pop("direction", "up")).lower())
    amount = fields.pop("pixels") if "pixels" in fields else fields.pop("amount", DEFAULT_NOTCHES)
    if not way or not isinstance(amount, int | float) or not abs(amount) < 1e9:
        raise ActionError('Bad scroll action: give "dy" or "dx" as a number of pixels.')
    axis, sign = way
    pixels = amount * NOTCH_PIXELS if abs(amount) <= MAX_NOTCHES else amount
    pixels = abs(pixels) if way == _DIRECTIONS["down"] else pixels
    fields[axis] = sign * pixels / frame.pixels_per_unit[axis == "dy"]


def _is_chord(keys: list[Any]) -> bool:
    return len(keys) == 1 or keys[:1] in (["ctrl"], ["alt"], ["shift"])
