"""What a VNC client sends, read as actions."""

import struct

from hypothesis import given
from hypothesis import strategies as st

from deskwork import Box, Element, Observation
from deskwork.core.actions import action_json, parse_action
from deskwork.interop.gestures import NOTCH_PIXELS, Gestures
from deskwork.interop.vnc_input import InputReader

SCREEN = Observation(b"", [Element(7, "button", "Save", Box(0, 0, 20, 20))], "")
START = (
    b"RFB 003.008\n\1\1" + struct.pack(">BxH2i", 2, 2, 7, 4) + struct.pack(">B3xi", 6, -2) + b"\4\5"
)


def keys(*keysyms):
    """Pressed in order, and then let go."""
    return b"".join(struct.pack(">BBxxI", 4, down, key) for down in (1, 0) for key in keysyms)


def mouse(button, start, end=None):
    return struct.pack(">BBHHBBHH", 5, button, *start, 5, 0, *(end or start))


SENT = b"".join(
    [
        START,
        mouse(1, (5, 5)) * 2,
        keys(0xFFE1, ord("A")) + keys(ord("x")) + keys(0xFF08) + keys(0x10020AC) + keys(0xFF0D),
        keys(0xFFE3, ord("s")),
        mouse(16, (50, 60)) * 2,
        mouse(1, (50, 60), (90, 60)),
        mouse(4, (50, 60)),
    ]
)


@given(st.lists(st.integers(0, len(SENT)), max_size=5))
def test_events_become_actions_however_the_stream_is_cut(cuts):
    recorded = []
    reader, gestures = InputReader(), Gestures(lambda done: recorded.append(done) or SCREEN)
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        for event in reader.feed(SENT[start:end]):
            gestures.add(event)
    gestures.finish()
    assert [action_json(parse_action(done)) for done in recorded[1:]] == [
        {"type": "click", "element": 7, "count": 2},
        {"type": "type", "text": "A€\n", "replace": False},
        {"type": "press", "keys": "ctrl+s"},
        {"type": "scroll", "x": 50, "y": 60, "dy": 2 * NOTCH_PIXELS},
        {"type": "drag", "source": {"x": 50, "y": 60}, "target": {"x": 90, "y": 60}},
        {"type": "click", "x": 50, "y": 60, "button": "right"},
    ]
