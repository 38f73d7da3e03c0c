"""LibreOffice's drop-downs.

Each is a box of three: a field that may be hidden, GTK's combo box, hidden and emptied, which still
has the name, and a button with no name. The options are in a window of their own, which cannot be
found until it has been opened once.
"""

import asyncio
from contextlib import suppress

from . import xtest
from .atspi import NOTHING, ROOT, Accessible, GoneError, optional

MAX_OPTIONS = 2000
_LOOKS_FOR_LIST = 25

# The list of each button that has been seen open.
_lists: dict[tuple[str, str], Accessible] = {}
_tried: set[tuple[str, str]] = set()


async def is_one(parts: list[Accessible]) -> bool:
    return (
        len(parts) == 3
        and await parts[1].role() == "combo box"
        and await parts[2].role() == "toggle button"
        and "showing" not in await parts[1].states()
    )


async def chosen(button: Accessible, is_open: bool) -> str | None:
    """The current option, if it can be known."""
    table = await _open_list(button) if is_open else _lists.get((button.owner, button.path))
    if table and (rows := await table.call("Table.GetSelectedRows")):
        return await _text(await table.cell(rows[0], 0))
    return None


async def learn(buttons: list[Accessible]) -> None:
    """Open each list and close it again, with no key or click, so that its choice can be read."""
    _tried.update((button.owner, button.path) for button in buttons)
    window = buttons[0]
    while (parent := window.other(await window.get("Accessible.Parent"))).path not in (
        ROOT,
        NOTHING,
    ):
        window = parent
    # A list takes the keyboard when it opens. It is given back, with the caret as it was.
    focused = await _focused_in(window)
    caret = await optional(focused.get("Text.CaretOffset")) if focused else None
    is_selected = focused and caret is not None and await focused.call("Text.GetNSelections")
    for button in buttons:
        await _open_briefly(button)
    if focused:
        await focused.call("Component.GrabFocus")  # In a field, it selects all the text.
        if caret is not None and not is_selected:
            await focused.call("Text.SetCaretOffset", "i", caret)


async def _open_briefly(button: Accessible) -> None:
    await button.call("Action.DoAction", "i", 0)
    try:
        for _ in range(_LOOKS_FOR_LIST):
            if await _open_list(button):
                return
            await asyncio.sleep(0.02)
    finally:
        if "checked" in await button.states():
            await button.call("Action.DoAction", "i", 0)


async def _focused_in(widget: Accessible) -> Accessible | None:
    states = await widget.states()
    if "focused" in states:
        return widget
    if "showing" not in states or "manages-descendants" in states:
        return None
    found = await asyncio.gather(*(optional(_focused_in(c)) for c in await widget.children()))
    return next(filter(None, found), None)


def is_unknown(button: Accessible) -> bool:
    key = (button.owner, button.path)
    return key not in _lists and key not in _tried


async def open_options(button: Accessible) -> list[str]:
    if "checked" not in await button.states():
        x, y, width, height = await button.box()
        await asyncio.to_thread(xtest.click, x + width // 2, y + height // 2, "left", 1)
    while not (table := await _open_list(button)):
        await asyncio.sleep(0.05)
    rows = range(min(await table.get("Table.NRows"), MAX_OPTIONS))
    cells = await asyncio.gather(*(table.cell(row, 0) for row in rows))
    return await asyncio.gather(*map(_text, cells))


async def close(button: Accessible, picking: int | None) -> None:
    """With keys, since the program hears nothing of a row that is only selected."""
    if picking is not None:
        row = await _lists[button.owner, button.path].cell(picking, 0)
        await row.call("Component.GrabFocus")
    await asyncio.to_thread(xtest.press, ["Escape" if picking is None else "Enter"])


async def _open_list(button: Accessible) -> Accessible | None:
    for top in reversed(await button.other([button.owner, ROOT]).children()):
        with suppress(GoneError):
            if await top.role() == "window" and (table := await _first_table(top)):
                _lists[button.owner, button.path] = table
                return table
    return None


async def _first_table(widget: Accessible) -> Accessible | None:
    while widget.path != NOTHING and "showing" in await widget.states():
        if (await widget.role()).endswith("table"):
            return widget
        widget = widget.other(await widget.call("Accessible.GetChildAtIndex", "i", 0))
    return None


async def _text(cell: Accessible) -> str:
    """A row with an icon has its text in a child."""
    name = await cell.get("Accessible.Name")
    return name or "".join(await asyncio.gather(*map(_text, await cell.children())))
