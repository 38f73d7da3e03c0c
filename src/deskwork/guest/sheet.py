"""The visible cells of a spreadsheet.

Asking about every cell takes seconds, and most are empty. So one row and one column are measured
to get the grid, and only the cells in which something is drawn are asked for their text.
"""

import asyncio
import functools
import re
import time
from typing import Any

from PIL import Image

from . import display
from .atspi import Accessible

# A table with this many rows is a sheet: Calc's has 1,048,576.
LEAST_ROWS = 1_000_000
# Grid lines and the cursor's frame lie within this distance of a cell's edge.
EDGE = 3
MAX_TEXT = 1000
ACROSS, DOWN = 0, 1
# Calc tells what this tool bar's drop-down is called only in a tool tip.
DROPDOWN_NAMES = {"Formula Tool Bar": "Name Box"}
# So many empty rows, or empty columns, are taken for the end of the data.
END_ROWS, END_COLUMNS = 30, 5

# By program and name, the sheets that have been seen.
_tables: dict[tuple[str, str], Accessible] = {}


async def read(table: Accessible, sheet: str, box: list[int]) -> list[dict[str, Any]]:
    _tables[table.owner, sheet] = table
    columns, rows = await asyncio.gather(_measure(table, box, ACROSS), _measure(table, box, DOWN))
    cells = {
        column + row: [x, y, width, height]
        for row, y, height in rows
        for column, x, width in columns
    }
    picture = display.grab().convert("L")
    drawn = [name for name, cell in cells.items() if _has_ink(picture, cell)]
    texts = {}
    answers = await asyncio.gather(*(_ask(table, name, cells[name]) for name in drawn))
    for name, (owner, text) in zip(drawn, answers, strict=True):
        texts[owner] = text
        if owner != name:  # Part of a merged cell, which goes by its first cell's name.
            part = cells.pop(name)
            cells[owner] = _union(cells.get(owner, part), part)
    return [
        {
            "key": [table.owner, f"{sheet}!{name}"],
            "role": "sheetcell",
            "name": name,
            "value": texts.get(name, ""),
            "box": cell,
            "section": sheet,
        }
        for name, cell in cells.items()
    ]


async def read_whole(owner: str, sheet: str, seconds: float) -> tuple[list[list[str]], bool]:
    table, end = _tables[owner, sheet], time.monotonic() + seconds

    async def text(row: int, column: int) -> str:
        return await (await table.cell(row, column)).text()

    async def read_row(row: int, width: int) -> list[str]:
        cells = await asyncio.gather(*(text(row, column) for column in range(width)))
        while any(cells[-END_COLUMNS:]):
            cells.append(await text(row, len(cells)))
        while cells and not cells[-1]:
            cells.pop()
        return cells

    rows: list[list[str]] = []
    width = 0
    while not rows or (any(rows[-END_ROWS:]) and time.monotonic() < end):
        numbers = range(len(rows), len(rows) + END_ROWS)
        rows += await asyncio.gather(*(read_row(row, width + END_COLUMNS) for row in numbers))
        width = max(width, *map(len, rows[-END_ROWS:]))
    is_whole = not any(rows[-END_ROWS:])
    while rows and not rows[-1]:
        rows.pop()
    return [row + [""] * (width - len(row)) for row in rows], is_whole


async def input_line(widget: Accessible, box: list[int] | None) -> list[dict[str, Any]]:
    """Calc's formula bar, which claims to be hidden. Nothing, for any other widget."""
    if not box or (name := await widget.get("Accessible.Name")) != "Input line":
        return []
    lines = await asyncio.gather(*(line.text() for line in await widget.children()))
    key = [widget.owner, widget.path]
    return [{"key": key, "role": "textbox", "name": name, "value": "\n".join(lines), "box": box}]


async def _measure(table: Accessible, box: list[int], axis: int) -> list[tuple[str, int, int]]:
    """The label, start and size of each visible column or row.

    It steps along the far edge, where merged cells are rarest. Hidden rows cost nothing this way.
    """
    point = [box[0] + box[2] - EDGE, box[1] + box[3] - EDGE]
    start, end = box[axis], box[axis] + box[axis + 2]
    found = []
    while start < end - EDGE:
        point[axis] = start + 1
        if not (cell := await table.at(*point)):
            break
        name, extent = await asyncio.gather(cell.get("Accessible.Name"), cell.box())
        stop = max(min(extent[axis] + extent[axis + 2], end), start + EDGE)
        if label := _address(name)[axis]:
            found.append((label, start, stop - start))
        start = stop
    return found


async def _ask(table: Accessible, name: str, cell: list[int]) -> tuple[str, str]:
    """The name and text of the cell that is drawn at this cell's place."""
    letters, row = _address(name)
    column = functools.reduce(lambda n, letter: n * 26 + ord(letter) - ord("A") + 1, letters, 0)
    own = await table.cell(int(row) - 1, column - 1)
    if text := await own.text():
        return name, text[:MAX_TEXT]
    # The ink is a neighbour's: it may be a merged cell, which a hit test tells.
    x, y, width, height = cell
    if not (found := await table.at(x + width // 2, y + height // 2)):
        return name, ""
    owner, text = await asyncio.gather(found.get("Accessible.Name"), found.text())
    return "".join(_address(owner)) or name, text[:MAX_TEXT]


def _address(name: str) -> tuple[str, str]:
    """The column and row in a cell's name, which may be "B7" or "Cell B7"."""
    match = re.search(r"\b([A-Z]{1,3})(\d+)\b", name)
    return (match[1], match[2]) if match else ("", "")


def _has_ink(picture: Image.Image, cell: list[int]) -> bool:
    x, y, width, height = cell
    if min(width, height) <= 2 * EDGE:
        return True
    inside = picture.crop((x + EDGE, y + EDGE, x + width - EDGE, y + height - EDGE))
    return inside.getcolors(1) is None


def _union(a: list[int], b: list[int]) -> list[int]:
    x, y = min(a[0], b[0]), min(a[1], b[1])
    return [x, y, max(a[0] + a[2], b[0] + b[2]) - x, max(a[1] + a[3], b[1] + b[3]) - y]
