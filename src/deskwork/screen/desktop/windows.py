"""The stack of windows on a desktop, and what each leaves visible of those below."""

from collections.abc import Iterable

from pydantic import BaseModel, TypeAdapter

from deskwork.core.guest import Guest, display
from deskwork.core.observation import Box, Point

# A sliver thinner than this can be neither read nor hit.
LEAST_VISIBLE = 4


class Window(BaseModel, frozen=True):
    id: int
    pid: int
    title: str
    program: str
    # The name that the program gives this kind of window.
    instance: str = ""
    # Its content, and the same with the title bar and borders.
    box: Box
    frame: Box
    active: bool
    modal: bool
    # The window that a dialog belongs to, or 0.
    owner: int
    # A menu or drop-down, which the window manager leaves alone.
    popup: bool


_WINDOWS = TypeAdapter(list[Window])


class Stack:
    """The windows at one moment, from the top down."""

    def __init__(self, guest: Guest, screen: Box) -> None:
        self.windows = _WINDOWS.validate_python(guest.call(display.windows))[::-1]
        self._screen = screen

    @property
    def active(self) -> Window | None:
        return next((window for window in self.windows if window.active), None)

    def numbered(self, number: int) -> Window | None:
        return next((window for window in self.windows if window.id == number), None)

    def at(self, point: Point) -> Window | None:
        return next((window for window in self.windows if window.frame.contains(point)), None)

    def blocked(self, window: Window) -> bool:
        """Whether a dialog has to be answered first."""
        above = self.windows[: self.windows.index(window)]
        return any(o.modal and (o.owner == window.id or o.pid == window.pid) for o in above)

    def visible(self, box: Box, window: Window, covers: Iterable[Box] = ()) -> Box | None:
        """The largest part of a box in `window` that is on the screen, with nothing over it."""
        above = self.windows[: self.windows.index(window)]
        inside = box.overlap(window.box)
        inside = inside and inside.overlap(self._screen)
        return inside and largest_part(inside, [*covers, *(other.frame for other in above)])


def largest_part(box: Box, covers: Iterable[Box]) -> Box | None:
    parts = {box}
    for cover in covers:
        parts = {piece for part in parts for piece in _around(part, cover)}
    return max(parts, key=lambda part: (part.width * part.height, part), default=None)


def _around(box: Box, cover: Box) -> list[Box]:
    if not (hole := box.overlap(cover)):
        return [box]
    sides = [
        Box(box.x, box.y, box.width, hole.y - box.y),
        Box(box.x, hole.bottom, box.width, box.bottom - hole.bottom),
        Box(box.x, box.y, hole.x - box.x, box.height),
        Box(hole.right, box.y, box.right - hole.right, box.height),
    ]
    return [side for side in sides if min(side.width, side.height) >= LEAST_VISIBLE]
