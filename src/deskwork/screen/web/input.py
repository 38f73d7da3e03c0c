"""A mouse and keyboard made of protocol commands, for a browser that has no desktop around it."""

import string
import sys

from deskwork.core.errors import ActionError
from deskwork.core.observation import Point
from deskwork.screen.input import Button, Held, small_moves
from deskwork.screen.web.cdp import Json, ProtocolError, Reply
from deskwork.screen.web.document import Document
from deskwork.screen.web.tabs import Tabs

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_DRAG_STEPS = 10

# The keys of a US keyboard, each with its `code` and its Windows key code.
_KEYS: dict[str, tuple[str, int]] = {
    **{letter: (f"Key{letter.upper()}", ord(letter.upper())) for letter in string.ascii_lowercase},
    **{digit: (f"Digit{digit}", ord(digit)) for digit in string.digits},
    **{f"F{number}": (f"F{number}", 111 + number) for number in range(1, 25)},
    "Shift": ("ShiftLeft", 16), "Control": ("ControlLeft", 17), "Alt": ("AltLeft", 18),
    "Meta": ("MetaLeft", 91), " ": ("Space", 32), ";": ("Semicolon", 186), "=": ("Equal", 187),
    ",": ("Comma", 188), "-": ("Minus", 189), ".": ("Period", 190), "/": ("Slash", 191),
    "`": ("Backquote", 192), "[": ("BracketLeft", 219), "\\": ("Backslash", 220),
    "]": ("BracketRight", 221), "'": ("Quote", 222),
    **{name: (name, number) for name, number in {
        "Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34,
        "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
        "Insert": 45, "Delete": 46, "ContextMenu": 93, "Pause": 19, "CapsLock": 20,
        "PrintScreen": 44, "NumLock": 144, "ScrollLock": 145,
    }.items()},
}  # fmt: skip
_SHIFTED = dict(
    zip(
        string.ascii_lowercase + "`1234567890-=[]\\;',./",
        string.ascii_uppercase + '~!@#$%^&*()_+{}|:"<>?',
        strict=True,
    )
)
_UNSHIFTED = {upper: lower for lower, upper in _SHIFTED.items()}
# On macOS the system, not the browser, turns these shortcuts into edits.
_MAC_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}


class ProtocolInput:
    """Sends input to the current tab. Each method returns when the page has handled it."""

    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs

    @property
    def held(self) -> Held:
        return self._tabs.held

    def move(self, point: Point) -> None:
        if self.held.buttons:
            self._travel(point)
        else:
            self._await(self._mouse("mouseMoved", self._go_to(point)))

    def click(self, point: Point, button: Button = "left", count: int = 1) -> None:
        self.held.require_button(button, down=False)
        at = self._go_to(point)
        for number in range(1, count + 1):
            self._await(
                self._mouse("mousePressed", at, button, button=button, clickCount=number),
                self._mouse("mouseReleased", at, button=button, clickCount=number),
            )

    def drag(self, *path: Point) -> None:
        self.held.require_button("left", down=False)
        self.move(path[0])
        try:
            self.set_button("left", True)
            self._travel(*path[1:])
        finally:
            self.set_button("left", False)

    def set_button(self, button: Button, down: bool) -> None:
        tab, buttons = self._tabs.current, self.held.buttons
        if self._tabs.pointer_at is None:
            raise ActionError("The pointer is nowhere yet. Give a target.")
        if down:
            at = self._in_css(self._tabs.pointer_at)
            # The browser would hand an HTML drag to the system, which has no real mouse to follow.
            tab.dragged = None
            tab.call("Input.setInterceptDrags", enabled=True)
            buttons.append(button)
            self._await(self._mouse("mousePressed", at, button=button, clickCount=1))
            return
        buttons[:] = [other for other in buttons if other != button]
        try:
            at = self._in_css(self._tabs.pointer_at)
            if tab.dragged:
                self._drag_event("drop", at, tab.dragged)
            else:
                self._await(self._mouse("mouseReleased", at, button=button, clickCount=1))
        finally:
            tab.dragged = None
            tab.session.send("Input.setInterceptDrags", enabled=False)

    def scroll(self, point: Point, dx: float, dy: float) -> None:
        self.move(point)
        at, by = self._in_css(point), self._in_css(Point(dx, dy))
        self._await(self._mouse("mouseWheel", at, deltaX=by.x, deltaY=by.y))

    def press(self, chord: list[str]) -> None:
        keys = [key for key in chord if not (key in _MODIFIER_BITS and key in self.held.keys)]
        downs = [self._change_key(key, True) for key in keys]
        self._await(*downs, *(self._change_key(key, False) for key in reversed(keys)))

    def set_key(self, key: str, down: bool) -> None:
        self._await(self._change_key(key, down))

    def write(self, text: str) -> None:
        for character in text:
            self.press([{"\n": "Enter", "\t": "Tab"}.get(character, character)])

    def _travel(self, *path: Point) -> None:
        """Move with a button held."""
        tab, start = self._tabs.current, self._tabs.pointer_at or path[0]
        scale = Document.of(tab).call("presence")["scale"]
        entered = False
        # The last step comes twice, since many drop zones act on the move after the one in.
        for point in (*small_moves([start, *path], _DRAG_STEPS), path[-1]):
            self._tabs.pointer_at, at = point, Point(point.x / scale, point.y / scale)
            if tab.dragged:
                self._drag_event("dragOver" if entered else "dragEnter", at, tab.dragged)
                entered = True
            else:
                self._await(self._mouse("mouseMoved", at, button=self.held.buttons[0]))

    def _go_to(self, point: Point) -> Point:
        self._tabs.pointer_at = point
        return self._in_css(point)

    def _modifier_bits(self) -> int:
        return sum(_MODIFIER_BITS.get(key, 0) for key in self.held.keys)

    def _change_key(self, key: str, down: bool) -> Reply:
        self.held.keys = [other for other in self.held.keys if other != key] + [key] * down
        return self._key("keyDown" if down else "keyUp", key, self._modifier_bits())

    def _key(self, kind: str, key: str, held: int) -> Reply:
        shift = _MODIFIER_BITS["Shift"]
        code, number = _KEYS.get(_UNSHIFTED.get(key, key), ("", 0))
        if key in _UNSHIFTED:
            held |= shift
        elif held & shift:
            key = _SHIFTED.get(key, key)
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        is_edit = sys.platform == "darwin" and held == _MODIFIER_BITS["Meta"] and kind == "keyDown"
        return self._tabs.current.session.send(
            "Input.dispatchKeyEvent",
            type=kind,
            key=key,
            code=code,
            windowsVirtualKeyCode=number,
            modifiers=held,
            text=text if kind == "keyDown" and not held & ~shift else "",
            commands=[_MAC_COMMANDS[key]] if is_edit and key in _MAC_COMMANDS else [],
        )

    def _mouse(self, kind: str, at: Point, *pressed: Button, **details: object) -> Reply:
        return self._tabs.current.session.send(
            "Input.dispatchMouseEvent",
            type=kind,
            x=at.x,
            y=at.y,
            modifiers=self._modifier_bits(),
            buttons=sum(_BUTTON_BITS[button] for button in {*self.held.buttons, *pressed}),
            **details,
        )

    def _drag_event(self, kind: str, at: Point, data: Json) -> None:
        self._tabs.current.call(
            "Input.dispatchDragEvent",
            type=kind,
            x=at.x,
            y=at.y,
            data=data,
            modifiers=self._modifier_bits(),
        )

    def _in_css(self, point: Point) -> Point:
        scale = Document.of(self._tabs.current).call("presence")["scale"]
        return Point(point.x / scale, point.y / scale)

    def _await(self, *replies: Reply) -> None:
        tab = self._tabs.current
        try:
            for reply in replies:
                tab.result(reply)
        except ProtocolError:
            # Input that closes its own tab is never acknowledged.
            if not tab.session.connection.until(lambda: tab.closed, 0.2):
                raise
