"""From the actions of a vendor's computer tool to Deskwork's."""

import json
from typing import Any

from deskwork.core.actions import MAX_WAIT_SECONDS, Action, parse_action
from deskwork.core.errors import ActionError
from deskwork.core.observation import Point
from deskwork.prompting.coordinates import Frame

# How far Chromium scrolls for one notch of the wheel.
NOTCH_PIXELS = 120
MAX_REPEATS = 100
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Translator:
    """The vendors' tools have a pointer that stays where it was left. Deskwork's actions do not."""

    def __init__(self) -> None:
        self._pointer: Point | None = None
        self._pressed_at: Point | None = None

    def look(self, given: Any, frame: Frame) -> str | bytes | None:
        """What an action returns if it only looks. None for any other."""
        match given:
            case {"unsupported_fields": _}:
                return None
            case {"type": "screenshot"}:
                return frame.picture
            case {
                "type": "zoom",
                "region": {"left": int(x), "top": int(y), "right": int(x2), "bottom": int(y2)},
            }:
                return frame.zoom(x, y, x2, y2)
            case {"type": "cursor_position"}:
                return "The pointer is at ({}, {}).".format(*frame.to_model(self._where()))
        return None

    def translate(self, given: Any, frame: Frame) -> list[Action]:
        """The actions that do the same. Where there are none, an `ActionError` says why."""
        return [parse_action(action) for action in self._translate(given, frame)]

    def _translate(self, given: Any, frame: Frame) -> list[dict[str, Any]]:
        match given:
            case {"unsupported_fields": _}:
                pass
            case {"modifiers": [_, *_]} | {"type": "hold_keys"}:
                raise ActionError("Keys cannot be held down here. Find another way.")
            case {"type": "click"}:
                how = {name: given[name] for name in ("button", "count") if name in given}
                return [{"type": "click", **self._move(given, frame), **how}]
            case {"type": "mouse_move"}:
                point = self._move(given, frame)
                return [] if self._pressed_at else [{"type": "hover", **point}]
            case {"type": "drag", "path": [dict(first), *_, dict(last)]}:
                source, target = self._move(first, frame), self._move(last, frame)
                return [{"type": "drag", "source": source, "target": target}]
            case {"type": "mouse_down"}:
                # The release shows whether this is a click or a drag.
                self._pressed_at = self._where()
                return []
            case {"type": "mouse_up"}:
                return self._release()
            case {"type": "scroll", "direction": str(way), "amount": int(n)} if way in _DIRECTIONS:
                dx, dy = (sign * n * NOTCH_PIXELS for sign in _DIRECTIONS[way])
                over = self._move(given, frame) if self._pointer or "x" in given else {}
                return [{"type": "scroll", "dx": dx, "dy": dy, **over}]
            case {"type": "type_text", "text": text}:
                return [{"type": "type", "text": text}]
            case {"type": "press_keys", "keys": list(keys)}:
                repeats = given.get("repeat", 1)
                if repeats not in range(1, MAX_REPEATS + 1):
                    raise ActionError(f"A key can be pressed 1 to {MAX_REPEATS} times at once.")
                return [{"type": "press", "keys": "+".join(map(str, keys))}] * int(repeats)
            case {"type": "wait", "seconds": int(seconds) | float(seconds)}:
                return [{"type": "wait", "seconds": min(seconds, MAX_WAIT_SECONDS)}]
            case {"type": "wait"}:
                return [{"type": "wait"}]
            case {"type": "function", "action": {"type": "select" | "upload"} as action}:
                return [action | self._where()._asdict()]
            case {"type": "function", "action": dict(action)}:
                return [action]
        raise ActionError(f"This action is malformed or not supported: {json.dumps(given)[:300]}")

    def _where(self) -> Point:
        if self._pointer is None:
            raise ActionError("The pointer is nowhere yet. Move it, or give a position.")
        return self._pointer

    def _move(self, given: dict[str, Any], frame: Frame) -> dict[str, float]:
        """Put the pointer at the action's position, if it has one, and return where it is."""
        match given.get("x"), given.get("y"):
            case None, None:
                pass
            case int(x), int(y) if 0 <= x <= frame.size[0] and 0 <= y <= frame.size[1]:
                self._pointer = frame.to_screen(x, y)
            case _:
                raise ActionError("That position is not on the screenshot.")
        return self._where()._asdict()

    def _release(self) -> list[dict[str, Any]]:
        source, self._pressed_at = self._pressed_at, None
        if source is None:
            raise ActionError("The mouse button is not down.")
        if source == self._pointer:
            return [{"type": "click", **source._asdict()}]
        return [{"type": "drag", "source": source, "target": self._pointer}]
