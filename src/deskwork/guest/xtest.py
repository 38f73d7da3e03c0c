"""Real mouse and keyboard events, through XTEST."""

import functools
import time

from Xlib import XK, X
from Xlib.ext.xtest import fake_input

from . import display

BUTTONS = {"left": 1, "middle": 2, "right": 3}
WHEEL_UP, WHEEL_DOWN, WHEEL_LEFT, WHEEL_RIGHT = 4, 5, 6, 7
DOUBLE_CLICK_SECONDS = 0.55
# X's names for the keys that the DOM names differently.
KEYSYMS = {
    "Control": "Control_L", "Alt": "Alt_L", "Shift": "Shift_L", "Meta": "Super_L",
    "Enter": "Return", "\n": "Return", "\t": "Tab", "Backspace": "BackSpace",
    "ArrowUp": "Up", "ArrowDown": "Down", "ArrowLeft": "Left", "ArrowRight": "Right",
    "PageUp": "Prior", "PageDown": "Next", "ContextMenu": "Menu", "PrintScreen": "Print",
    "CapsLock": "Caps_Lock", "NumLock": "Num_Lock", "ScrollLock": "Scroll_Lock",
}  # fmt: skip
# Media keys, which code actions borrow. They run apart from this process, which has other keys.
CODE_KEYS = range(231, 248)

_last_click: dict[tuple[int, int], float] = {}


def move(x: int, y: int) -> None:
    fake_input(display.connection(), X.MotionNotify, x=x, y=y)
    display.connection().sync()


def click(x: int, y: int, button: str, count: int) -> None:
    # Two clicks that were asked for one by one must not arrive as a double click.
    if (last := _last_click.pop((x, y), None)) is not None:
        time.sleep(max(last + DOUBLE_CLICK_SECONDS - time.monotonic(), 0))
    move(x, y)
    _tap(BUTTONS[button], count)
    _last_click.clear()
    _last_click[x, y] = time.monotonic()


def scroll(x: int, y: int, right: int, down: int) -> None:
    """Turn the wheel by so many notches."""
    move(x, y)
    _tap(WHEEL_DOWN if down > 0 else WHEEL_UP, abs(down))
    _tap(WHEEL_RIGHT if right > 0 else WHEEL_LEFT, abs(right))


def position() -> tuple[int, int]:
    pointer = display.root().query_pointer()
    return pointer.root_x, pointer.root_y


def hold(down: bool, button: str = "left") -> None:
    """Press a button, or let go of it."""
    fake_input(display.connection(), X.ButtonPress if down else X.ButtonRelease, BUTTONS[button])
    display.connection().sync()
    display.catch_up()


def hold_key(key: str, down: bool) -> None:
    _keyboard().hold(key, down)
    display.catch_up()


def release_all() -> None:
    """Let go of whatever is down, even if code pressed it."""
    for key in [*_keyboard().held]:
        _keyboard().hold(key, down=False)
    connection = display.connection()
    buttons = display.root().query_pointer().mask
    for button in BUTTONS.values():
        if buttons & X.Button1Mask << (button - 1):
            fake_input(connection, X.ButtonRelease, button)
    keys = int.from_bytes(bytes(connection.query_keymap()), "little")
    for code in range(256):
        if keys >> code & 1:
            fake_input(connection, X.KeyRelease, code)
    connection.sync()


def carry(x: int, y: int) -> None:
    """One move of a drag."""
    move(x, y)
    display.catch_up()


def press(chord: list[str]) -> None:
    _keyboard().strike(chord)
    display.catch_up()


def write(text: str) -> None:
    remapped = _keyboard().remapped
    for typed, character in enumerate(text.replace("\r\n", "\n").replace("\r", "\n"), 1):
        _keyboard().strike([character])
        if typed % 200 == 0:
            display.catch_up()
    display.catch_up()
    if _keyboard().remapped > remapped:
        # It binds its keys anew after each change, and holds back every click until it is done.
        display.let_manager_catch_up()


def _tap(button: int, count: int) -> None:
    for done in range(count):
        # As a hand would. Chromium and some pages miss a double click that has no gap.
        delay = 100 if done and button in BUTTONS.values() else 0
        fake_input(display.connection(), X.ButtonPress, button, time=delay)
        fake_input(display.connection(), X.ButtonRelease, button)
    display.catch_up()


class Keyboard:
    """Finds the key for any character. One that has none borrows an unused key."""

    def __init__(self, for_code: bool = False) -> None:
        first = 8
        layout = dict(enumerate(display.connection().get_keyboard_mapping(first, 248), first))
        layout = {code: keysyms for code, keysyms in layout.items() if code not in CODE_KEYS}
        unused = [code for code, keysyms in layout.items() if code > 8 and not any(keysyms)]
        self._unused = [*CODE_KEYS] if for_code else unused
        self._borrowed: dict[int, int] = {}
        # How often a key has been given a new meaning.
        self.remapped = 0
        # The codes of each key that is being held down.
        self.held: dict[str, list[int]] = {}
        self._plain = {keysyms[0]: code for code, keysyms in reversed(layout.items())}
        self._shifted = {keysyms[1]: code for code, keysyms in reversed(layout.items())}

    def strike(self, keys: list[str]) -> None:
        codes = list(dict.fromkeys(code for key in keys for code in self._codes(_keysym(key))))
        self._send(X.KeyPress, codes)
        self._send(X.KeyRelease, codes[::-1])

    def hold(self, key: str, down: bool) -> None:
        codes = self._codes(_keysym(key))
        # It would otherwise repeat for as long as the agent thinks.
        repeating = X.AutoRepeatModeOff if down else X.AutoRepeatModeDefault
        if down:
            display.connection().change_keyboard_control(key=codes[-1], auto_repeat_mode=repeating)
            self._send(X.KeyPress, codes)
            self.held[key] = codes
        else:
            self._send(X.KeyRelease, self.held.pop(key, [])[::-1])
            display.connection().change_keyboard_control(key=codes[-1], auto_repeat_mode=repeating)
        display.connection().sync()

    def _send(self, event: int, codes: list[int]) -> None:
        for code in codes:
            if not any(code in held for held in self.held.values()):
                fake_input(display.connection(), event, code)
        display.connection().flush()

    def _codes(self, keysym: int) -> list[int]:
        # Shift comes first for ASCII: "(" also has a keypad key, which programs treat differently.
        if keysym in self._shifted and self._shifted[keysym] < self._plain.get(keysym, 256):
            return [self._plain[_keysym("Shift")], self._shifted[keysym]]
        return [self._plain.get(keysym) or self._borrow(keysym)]

    def _borrow(self, keysym: int) -> int:
        if keysym not in self._borrowed:
            if len(self._borrowed) == len(self._unused):
                display.catch_up()  # Keys already sent must be read under their old meaning.
                self._borrowed.clear()
            code = self._borrowed[keysym] = self._unused[len(self._borrowed)]
            display.connection().change_keyboard_mapping(code, [(keysym, keysym)])
            self.remapped += 1
        return self._borrowed[keysym]


@functools.cache
def _keyboard() -> Keyboard:
    return Keyboard()


def _keysym(key: str) -> int:
    if key in KEYSYMS or len(key) > 1:
        return XK.string_to_keysym(KEYSYMS.get(key, key))
    return ord(key) if ord(key) < 0x100 else 0x1000000 + ord(key)
