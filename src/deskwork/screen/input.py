"""The mouse and keyboard, whether a browser's or a whole desktop's."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol

from deskwork.core.action_base import Button as Button
from deskwork.core.action_base import Modifier
from deskwork.core.errors import ActionError
from deskwork.core.observation import Point
from deskwork.screen.keys import parse_chord


@dataclass
class Held:
    """The keys and buttons that are down. It lasts from one action to the next."""

    keys: list[str] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.keys or self.buttons)

    def require_button(self, button: Button, down: bool) -> None:
        if (button in self.buttons) != down:
            raise ActionError(f"The {button} button is {'not' if down else 'already'} held down.")


class InputDevice(Protocol):
    """Each method returns once its events are sent. Points are in screenshot pixels."""

    @property
    def held(self) -> Held: ...

    def move(self, point: Point) -> None:
        """With a button held, it travels in small moves as a person would."""

    def click(self, point: Point, button: Button = "left", count: int = 1) -> None: ...

    def drag(self, *path: Point) -> None:
        """Press at the first point, travel through the others, and let go."""

    def set_button(self, button: Button, down: bool) -> None:
        """Press a button or let it go, where the pointer is."""

    def scroll(self, point: Point, dx: float, dy: float) -> None: ...

    def press(self, chord: list[str]) -> None:
        """Hold down the keys from `parse_chord` in order, then release them."""

    def set_key(self, key: str, down: bool) -> None: ...

    def write(self, text: str) -> None:
        """Type any characters key by key. A line break is Enter, and a tab is Tab."""


def hold_keys(device: InputDevice, keys: str, down: bool) -> str:
    """Do a key_down or a key_up, and say what it did."""
    chord = parse_chord(keys)
    if not (changing := [key for key in chord if (key in device.held.keys) != down]):
        raise ActionError(f"{keys} is {'already' if down else 'not'} held down.")
    for key in dict.fromkeys(changing if down else reversed(changing)):
        device.set_key(key, down)
    return f"Holding {keys} down." if down else f"Released {keys}."


@contextlib.contextmanager
def holding(device: InputDevice, modifiers: Sequence[Modifier]) -> Iterator[None]:
    keys = [key for name in modifiers for key in parse_chord(name) if key not in device.held.keys]
    with contextlib.ExitStack() as afterwards:
        for key in keys:
            afterwards.callback(device.set_key, key, False)
            device.set_key(key, True)
        yield


def release_all(device: InputDevice) -> None:
    for button in [*device.held.buttons]:
        device.set_button(button, False)
    for key in device.held.keys[::-1]:
        device.set_key(key, False)


def small_moves(path: Sequence[Point], moves: int) -> list[Point]:
    """About so many points along a path. They leave out its start, and have all its corners."""
    each = math.ceil(moves / (len(path) - 1))
    return [
        Point(a.x + (b.x - a.x) * done / each, a.y + (b.y - a.y) * done / each)
        for a, b in pairwise(path)
        for done in range(1, each + 1)
    ]
