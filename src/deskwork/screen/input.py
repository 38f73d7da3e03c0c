"""The mouse and keyboard, whether a browser's or a whole desktop's."""

from typing import Literal, Protocol

from deskwork.core.observation import Point

Button = Literal["left", "right", "middle"]


class InputDevice(Protocol):
    """Each method returns once its events are sent. Points are in screenshot pixels."""

    def move(self, point: Point) -> None: ...

    def click(self, point: Point, button: Button = "left", count: int = 1) -> None: ...

    def drag(self, source: Point, target: Point) -> None:
        """Press, travel in small moves as a person would, and let go."""

    def scroll(self, point: Point, dx: float, dy: float) -> None: ...

    def press(self, chord: list[str]) -> None:
        """Hold down the keys from `parse_chord` in order, then release them."""

    def write(self, text: str) -> None:
        """Type any characters key by key. A line break is Enter, and a tab is Tab."""
