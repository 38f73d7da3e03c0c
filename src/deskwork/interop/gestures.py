"""A person's mouse and keyboard events as the actions that an agent would have taken."""

import math
import time
from collections.abc import Callable
from typing import Any

from deskwork.core.input_actions import NOTCH_PIXELS
from deskwork.core.observation import Observation, Point, innermost
from deskwork.interop.vnc_input import KeyEvent, PointerEvent

DOUBLE_CLICK_SECONDS = 0.5
# A hand moves a little during a click.
STILL_PIXELS = 6

Gesture = dict[str, Any]

_BUTTONS = {1: "left", 2: "middle", 4: "right"}
_WHEEL = {8: -NOTCH_PIXELS, 16: NOTCH_PIXELS}
_MODIFIERS = {
    0xFFE1: "shift", 0xFFE2: "shift", 0xFFE3: "ctrl", 0xFFE4: "ctrl",
    0xFFE9: "alt", 0xFFEA: "alt", 0xFFEB: "meta", 0xFFEC: "meta",
}  # fmt: skip
_KEYS = {
    0xFF08: "Backspace", 0xFF09: "Tab", 0xFE20: "Tab", 0xFF0D: "Enter", 0xFF8D: "Enter",
    0xFF1B: "Escape", 0xFF50: "Home", 0xFF51: "Left", 0xFF52: "Up", 0xFF53: "Right",
    0xFF54: "Down", 0xFF55: "PageUp", 0xFF56: "PageDown", 0xFF57: "End", 0xFFFF: "Delete",
    **{0xFFBD + number: f"F{number}" for number in range(1, 13)},
}  # fmt: skip


class Gestures:
    """Give it each event before the desktop gets it, so that it sees what was aimed at.

    When a gesture begins, `record` is given the one before it, and returns the screen as it is now.
    """

    def __init__(self, record: Callable[[Gesture | None], Observation | None]) -> None:
        self._record = record
        self._current: Gesture | None = None
        self._seen: Observation | None = None
        self._held: dict[int, str] = {}
        self._buttons = 0
        self._pressed, self._pressed_at = Point(0, 0), 0.0

    def add(self, event: KeyEvent | PointerEvent) -> None:
        if isinstance(event, PointerEvent):
            self._pointer(event)
        elif event.keysym in _MODIFIERS and event.is_down:
            self._held[event.keysym] = _MODIFIERS[event.keysym]
        elif event.is_down:
            self._key(event.keysym)
        else:
            self._held.pop(event.keysym, None)

    def finish(self) -> None:
        """Record the gesture that is under way."""
        if self._current:
            self._begin()

    def _begin(self) -> None:
        ended, self._current = self._current, None
        self._seen = self._record(ended)

    def _key(self, keysym: int) -> None:
        last, held = self._current or {}, sorted({*self._held.values()})
        character, name = _character(keysym), _KEYS.get(keysym)
        is_typing = last.get("type") == "type" and not last["text"].endswith("\n")
        if character and held in ([], ["shift"]):
            if not is_typing:
                self._begin()
                self._current = last = {"type": "type", "text": "", "replace": False}
            last["text"] += character
        elif is_typing and not held and (name == "Enter" or (name == "Backspace" and last["text"])):
            last["text"] = f"{last['text']}\n" if name == "Enter" else last["text"][:-1]
        elif key := name or character:
            self._begin()
            self._current = {"type": "press", "keys": "+".join([*held, key.replace(" ", "space")])}

    def _pointer(self, event: PointerEvent) -> None:
        point, last = Point(event.x, event.y), self._current or {}
        down, up = event.buttons & ~self._buttons, self._buttons & ~event.buttons
        self._buttons = event.buttons
        is_still = math.dist(point, self._pressed) <= STILL_PIXELS
        if down in _WHEEL:
            if last.get("type") != "scroll":
                self._begin()
                self._current = last = {"type": "scroll", "dy": 0, "x": point.x, "y": point.y}
            last["dy"] += _WHEEL[down]
        elif button := _BUTTONS.get(down):
            is_soon = time.monotonic() - self._pressed_at < DOUBLE_CLICK_SECONDS
            if is_soon and is_still and last.get("button") == button and last["count"] < 3:
                last["count"] += 1
            else:
                self._begin()
                clicked = {"button": button, "count": 1, "modifiers": [*self._held.values()]}
                self._current = {"type": "click", **clicked, **self._target(point)}
            self._pressed, self._pressed_at = point, time.monotonic()
        elif up == 1 and not is_still and last.get("type") == "click":
            self._current = {"type": "drag", "source": [*self._pressed], "target": [*point]}

    def _target(self, point: Point) -> Gesture:
        element = self._seen and innermost(self._seen.elements, point)
        return {"element": element.id} if element else point._asdict()


def _character(keysym: int) -> str | None:
    """X gives Latin-1 its own numbers, and the rest of Unicode an offset."""
    code = keysym - 0x1000000 if keysym > 0x1000000 else keysym if keysym <= 0xFF else 0
    return chr(code) if code <= 0x10FFFF and chr(code).isprintable() else None
