"""Reading the mouse and keyboard events in what a VNC client sends (RFC 6143)."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

# The client's version, its choice of no security, and its request to share the desktop.
_HANDSHAKE_BYTES = 14
_KEY, _POINTER, _EXTENDED_KEY = 4, 5, 255
# Each message's fixed size, and the place, format and unit of the count of what follows it.
_MESSAGES: dict[int, tuple[int, int, str, int]] = {
    0: (20, 0, "", 0),
    2: (4, 2, ">H", 4),
    3: (10, 0, "", 0),
    _KEY: (8, 0, "", 0),
    _POINTER: (6, 0, "", 0),
    6: (8, 4, ">i", 1),  # The clipboard. Its extended form has a negative length.
    150: (10, 0, "", 0),
    248: (9, 8, ">B", 1),
    250: (4, 0, "", 0),
    251: (8, 6, ">B", 16),
    _EXTENDED_KEY: (12, 0, "", 0),
}


class KeyEvent(NamedTuple):
    is_down: bool
    keysym: int


class PointerEvent(NamedTuple):
    # One bit for each button that is down: left, middle, right, wheel up, wheel down.
    buttons: int
    x: int
    y: int


class InputReader:
    def __init__(self) -> None:
        self._unread = b""
        self._skipping = _HANDSHAKE_BYTES

    def feed(self, chunk: bytes) -> Iterator[KeyEvent | PointerEvent]:
        """Raises `ValueError` at a message whose length it cannot tell."""
        self._unread += chunk
        while True:
            skipped = min(self._skipping, len(self._unread))
            self._unread, self._skipping = self._unread[skipped:], self._skipping - skipped
            if not (data := self._unread):
                return
            if data[0] not in _MESSAGES:
                raise ValueError(f"unknown VNC message {data[0]}")
            size, place, form, unit = _MESSAGES[data[0]]
            if len(data) < size:
                return
            count = abs(struct.unpack_from(form, data, place)[0]) if form else 0
            self._skipping = size + count * unit
            if data[0] == _POINTER:
                yield PointerEvent(*struct.unpack_from(">BHH", data, 1))
            elif data[0] in (_KEY, _EXTENDED_KEY):
                is_down = data[1] if data[0] == _KEY else data[3]
                yield KeyEvent(bool(is_down), struct.unpack_from(">I", data, 4)[0])
