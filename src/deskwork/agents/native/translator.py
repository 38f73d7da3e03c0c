"""From the actions of a vendor's computer tool to Deskwork's."""

import json
from typing import Any

from deskwork.core.actions import MAX_WAIT_SECONDS, Action, parse_action
from deskwork.core.errors import ActionError
from deskwork.core.input_actions import NOTCH_PIXELS
from deskwork.core.observation import Point
from deskwork.prompting.coordinates import Frame

_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Translator:
    """The vendors' tools have a pointer that stays where it was left. Deskwork's actions do not."""

    def __init__(self) -> None:
        self._pointer: Point | None = None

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
            case {"type": "click"}:
                how = _picked(given, "button", "count", "modifiers")
                return [{"type": "click", **self._move(given, frame), **how}]
            case {"type": "mouse_move"}:
                return [{"type": "hover", **self._move(given, frame)}]
            case {"type": "drag", "path": [dict(), *_, dict()] as path}:
                source, *waypoints, target = (self._move(dict(point), frame) for point in path)
                way = {"source": source, "waypoints": waypoints, "target": target}
                return [{"type": "drag", **way, **_picked(given, "modifiers")}]
            case {"type": "mouse_down" | "mouse_up"}:
                return [_picked(given, "type", "button") | self._move(given, frame)]
            case {"type": "scroll", "direction": str(way), "amount": int(n)} if way in _DIRECTIONS:
                dx, dy = (sign * n * NOTCH_PIXELS for sign in _DIRECTIONS[way])
                over = self._move(given, frame) if self._pointer or "x" in given else {}
                return [_picked(given, "type", "modifiers") | {"dx": dx, "dy": dy, **over}]
            case {"type": "type_text", "text": text}:
                return [{"type": "type", "text": text}]
            case {"type": "press_keys", "keys": list(keys)}:
                return [{"type": "press", "keys": _chord(keys), **_picked(given, "repeat")}]
            case {"type": "hold_keys", "keys": list(keys), "seconds": int(time) | float(time)}:
                return [
                    {"type": "key_down", "keys": _chord(keys)},
                    {"type": "wait", "seconds": min(time, MAX_WAIT_SECONDS)},
                    {"type": "key_up", "keys": _chord(keys)},
                ]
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


def _picked(given: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if given.get(name) is not None}


def _chord(keys: list[Any]) -> str:
    return "+".join(map(str, keys))
