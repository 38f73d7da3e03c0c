"""The text of a PDF in the browser's viewer, which draws it where no script can read it."""

import base64
import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from deskwork.screen.reading import Reading
from deskwork.screen.web.cdp import Json
from deskwork.screen.web.document import Document, remote_value
from deskwork.screen.web.tab import script

_VIEWER = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai"
_LOOK_SECONDS = 10
_MAX_PAGES = 2000
_UNREADABLE = "The PDF's text cannot be read: it may be locked, damaged or over 16 MB."

# Its words, and its edges in fractions of the page.
_Line = tuple[str, list[float]]


@dataclass
class _File:
    content: bytes
    pages: dict[int, list[_Line]] = field(default_factory=dict)
    # Pages that a look has asked for in vain, and does not ask for again.
    tried: set[int] = field(default_factory=set)

    def parse(self, numbers: list[int], seconds: float) -> None:
        if not (self.content and (wanted := [str(n) for n in numbers if n not in self.pages])):
            return
        command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_lines.py")), *wanted]
        try:
            printed = subprocess.run(
                command, input=self.content, capture_output=True, timeout=seconds
            ).stdout
        except subprocess.TimeoutExpired as late:
            printed = late.stdout or b""
        self.pages.update(map(json.loads, printed.split(b"\n")[:-1]))


_files: WeakKeyDictionary[Document, _File] = WeakKeyDictionary()


def is_viewer(document: Document) -> bool:
    return document.origin == _VIEWER


def viewer_around(document: Document) -> Document | None:
    """The viewer's document, if this is it or the frame in which it draws."""
    parent = document.owner.document if document.owner else None
    return next((each for each in (document, parent) if each and is_viewer(each)), None)


def items_in_sight(viewer: Document) -> tuple[list[Json], list[str]]:
    """The lines in sight, as a look's items, and notes."""
    if not (layout := _ask(viewer, "layout")):
        return [], []
    file = _file_of(viewer)
    numbers = [page["number"] for page in layout["shown"]]
    file.parse([number for number in numbers if number not in file.tried], _LOOK_SECONDS)
    file.tried.update(numbers)
    left, top, right, bottom = layout["area"]
    items = []
    for page in layout["shown"]:
        x, y, width, height = page["place"]
        for row in _rows(file.pages.get(page["number"], [])):
            for words, edges in row:
                a, b, c, d = _turned(edges, layout["turns"])
                box = [max(left, x + a * width), max(top, y + b * height)]
                box += [min(right, x + c * width), min(bottom, y + d * height)]
                if box[0] < box[2] and box[1] < box[3]:
                    point = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
                    items.append({"text": words, "box": box, "point": point, "background": False})
    if not file.pages:
        return [], [_UNREADABLE]
    return items, [f"The PDF has {layout['count']} page(s). A read action gives all its text."]


def read(viewer: Document, reading: Reading, seconds: float) -> None:
    if not (layout := _ask(viewer, "layout")):
        reading.notes.append("The PDF has not opened yet.")
        return
    file, count = _file_of(viewer), layout["count"]
    file.parse([*range(min(count, _MAX_PAGES))], seconds)
    for number, lines in sorted(file.pages.items()):
        reading.blocks.append(f"(Page {number + 1} of the PDF)")
        reading.blocks.append([[words for words, _ in row] for row in _rows(lines)])
    if not file.pages:
        reading.notes.append(_UNREADABLE)
    elif len(file.pages) < count:
        reading.notes.append(
            f"Only {len(file.pages)} of the PDF's {count} pages were read in time."
        )


def _rows(lines: list[_Line]) -> list[list[_Line]]:
    rows: list[list[_Line]] = []
    for line in sorted(lines, key=lambda line: line[1][1]):
        if not rows or (line[1][1] + line[1][3]) / 2 > rows[-1][0][1][3]:
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda line: line[1][0]) for row in rows]


def _turned(edges: list[float], turns: int) -> list[float]:
    for _ in range(turns):
        left, top, right, bottom = edges
        edges = [1 - bottom, left, 1 - top, right]
    return edges


def _file_of(viewer: Document) -> _File:
    if viewer not in _files:
        _files[viewer] = _File(base64.b64decode(_ask(viewer, "content") or ""))
    return _files[viewer]


def _ask(viewer: Document, name: str) -> Any:
    source = f"({script('pdf')}).{name}()"
    reply = viewer.evaluate_in_page(source, awaitPromise=True, returnByValue=True)
    return remote_value(viewer.result(reply)).get("value")
