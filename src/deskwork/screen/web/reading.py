"""Reading a whole page, or one thing in it, with its frames and PDFs."""

import json

from deskwork.core.actions import Read
from deskwork.screen.reading import Reading
from deskwork.screen.web import pdf
from deskwork.screen.web.cdp import ProtocolError
from deskwork.screen.web.document import Document, Refusal, ScriptError
from deskwork.screen.web.pointer import Pointer
from deskwork.screen.web.tab import UnresponsiveError

_MAX_FRAME_DEPTH = 8
# The share of the time left that scrolling may take.
_SCROLLING_SHARE = 0.7


def read(action: Read, pointer: Pointer) -> Reading:
    pointer.tab.require_running()
    if not action.has_target:
        return _read(Reading("the page"), Document.of(pointer.tab), None, depth=0)
    target = pointer.target(action)
    with target.named_in_errors():
        if not target.node:
            raise Refusal("has nothing to read")
        return _read(Reading(target.name), target.node.document, target.node.number, depth=0)


def _read(reading: Reading, document: Document, number: int | None, depth: int) -> Reading:
    seconds = document.tab.deadline.left * _SCROLLING_SHARE
    if viewer := pdf.viewer_around(document):
        pdf.read(viewer, reading, seconds)
        return reading
    if number is not None:
        document.call("checkReadable", number)
    found = json.loads(document.wait_for("read", number, seconds * 1000))
    if found["isCut"]:
        reading.notes.append("A long list could not be scrolled to its end in time. Filter it.")
    for block in found["blocks"]:
        if not isinstance(block, dict):
            reading.blocks.append(block)
        elif depth < _MAX_FRAME_DEPTH:
            try:
                _read(reading, document.child(block["frame"]), None, depth + 1)
            except (ProtocolError, ScriptError, UnresponsiveError):
                reading.notes.append("A frame could not be read.")
    return reading
