"""The desktop's mouse and keyboard."""

import math
import time
from collections.abc import Callable

from deskwork.core.errors import ActionError
from deskwork.core.guest import Guest, xtest
from deskwork.core.input_actions import NOTCH_PIXELS
from deskwork.core.observation import Point
from deskwork.screen.input import Button, Held, small_moves

MAX_NOTCHES = 500
DRAG_MOVES = 12
# More than this is a file's worth, and would keep a program busy for minutes.
MAX_KEYSTROKES = 20_000


class DesktopInput:
    """Real X events. `to_screen` turns each point into the screen's, or refuses it.

    `catch_up` returns once the program under the mouse has dealt with what it was sent.
    """

    def __init__(
        self,
        guest: Guest,
        held: Held,
        to_screen: Callable[[Point], Point],
        catch_up: Callable[[], None] = lambda: None,
    ) -> None:
        self._guest = guest
        self.held = held
        self._to_screen = to_screen
        self._catch_up = catch_up

    def move(self, point: Point) -> None:
        if self.held.buttons:
            self._travel(point)
        else:
            self._guest.call(xtest.move, *self._pixel(point))

    def click(self, point: Point, button: Button = "left", count: int = 1) -> None:
        self.held.require_button(button, down=False)
        self._guest.call(xtest.click, *self._pixel(point), button=button, count=count)

    def drag(self, *path: Point) -> None:
        self.held.require_button("left", down=False)
        pixels = [Point(*self._pixel(point)) for point in path]
        self.move(path[0])
        self.set_button("left", True)
        try:
            self._carry(pixels)
        finally:
            self.set_button("left", False)

    def set_button(self, button: Button, down: bool) -> None:
        self.held.buttons = [b for b in self.held.buttons if b != button] + [button] * down
        self._guest.call(xtest.hold, down, button)

    def set_key(self, key: str, down: bool) -> None:
        self.held.keys = [other for other in self.held.keys if other != key] + [key] * down
        self._guest.call(xtest.hold_key, key, down)

    def scroll(self, point: Point, dx: float, dy: float) -> None:
        self._guest.call(xtest.scroll, *self._pixel(point), right=_notches(dx), down=_notches(dy))

    def press(self, chord: list[str]) -> None:
        self._guest.call(xtest.press, chord=chord)

    def write(self, text: str) -> None:
        if len(text) > MAX_KEYSTROKES:
            raise ActionError(f"At most {MAX_KEYSTROKES:,} characters can be typed here at once.")
        if odd := [c for c in text if c not in "\n\r\t" and (c < " " or "\x7f" <= c < "\xa0")]:
            raise ActionError(f"{odd[0]!r} is a control character. Use a press action for it.")
        self._guest.within(30 + len(text) / 20).call(xtest.write, text)

    def _travel(self, point: Point) -> None:
        self._carry([Point(*self._guest.call(xtest.position)), Point(*self._pixel(point))])

    def _carry(self, path: list[Point]) -> None:
        """Move through pixels of the screen, with a button held."""
        # It lingers, since a drop target reacts to the moves after the one that enters, often late.
        lingering = [Point(path[-1].x + 1, path[-1].y), path[-1]] * 3
        for x, y in [*small_moves(path, DRAG_MOVES), *lingering]:
            self._catch_up()
            self._guest.call(xtest.carry, math.floor(x), math.floor(y))
            time.sleep(0.03)  # Programs merge the moves that fall within one frame.
        self._catch_up()

    def _pixel(self, point: Point) -> tuple[int, int]:
        x, y = self._to_screen(point)
        return math.floor(x), math.floor(y)


def _notches(pixels: float) -> int:
    turns = min(max(round(abs(pixels) / NOTCH_PIXELS), 1), MAX_NOTCHES)
    return int(math.copysign(turns, pixels)) if pixels else 0
