"""A browser's mouse and keyboard, with a check before each click and each key."""

from collections.abc import Callable

from deskwork.core.observation import Point
from deskwork.screen.input import Button
from deskwork.screen.web.input import ProtocolInput
from deskwork.screen.web.tabs import Tabs


class GuardedInput(ProtocolInput):
    def __init__(
        self,
        tabs: Tabs,
        before_click: Callable[[Point], None] = lambda _: None,
        before_key: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(tabs)
        self._before_click = before_click
        self._before_key = before_key

    def click(self, point: Point, button: Button = "left", count: int = 1) -> None:
        self._before_click(point)
        super().click(point, button, count)

    def write(self, text: str) -> None:
        for character in text:
            self._before_key()
            super().write(character)
