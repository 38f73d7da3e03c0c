"""Native windows' widgets as elements."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from pydantic import BaseModel, TypeAdapter

from deskwork.core.guest import Guest, widgets
from deskwork.core.observation import Box, Element, Text
from deskwork.screen.desktop.windows import Stack, Window
from deskwork.screen.view import Ids, Item


class Widget(BaseModel):
    # The program's name on the bus, and the object's within it.
    key: tuple[str, str]
    # Empty for plain words. "page" is where a browser shows its page, and "cover" is over that.
    role: str
    name: str
    box: Box
    value: str | None = None
    enabled: bool = True
    states: tuple[str, ...] = ()
    floating: bool = False
    section: str = ""
    # An empty cell away from a sheet's data: an element, but one of a thousand, so not in the text.
    unused: bool = False
    # A drop-down of LibreOffice's whose choice is not known yet.
    unread: bool = False
    # What to call it, if the name that its program gives will not do.
    better_name: str = ""


@dataclass(frozen=True)
class Placed:
    """An element, with the widget and window behind it."""

    element: Element
    widget: Widget
    window: Window


@dataclass
class Contents:
    """What is visible of one window's own widgets."""

    items: list[Element | Text]
    placed: list[Placed]
    pages: list[Box]
    covers: list[Box]
    answering: bool


_MAX_BUTTON_NAME = 100
_REPLY = TypeAdapter(list[list[Widget] | None])


def read_widgets(guest: Guest, windows: list[Window]) -> list[list[Widget] | None]:
    """Each window's, covered or not. None for a window whose program does not answer."""
    reply = guest.call(widgets.read, windows=[window.model_dump() for window in windows])
    return _REPLY.validate_python(reply)


def read_windows(guest: Guest, stack: Stack, windows: list[Window], ids: Ids) -> list[Contents]:
    return place_widgets(read_widgets(guest, windows), stack, windows, ids)


def place_widgets(
    readings: list[list[Widget] | None], stack: Stack, windows: list[Window], ids: Ids
) -> list[Contents]:
    listed: set[tuple[str, str]] = set()
    found = []
    for window, read in zip(windows, readings, strict=True):
        contents = Contents([], [], [], [], answering=read is not None)
        for widget in _renamed(_in_reading_order(_unused_marked(read or []))):
            if widget.role == "page":
                contents.pages.append(widget.box)
            elif widget.role == "cover":
                contents.covers.append(widget.box)
            elif widget.key not in listed and (box := _visible(widget, window, stack)):
                listed.add(widget.key)  # An open menu shows under its window and as its own.
                if widget.role:
                    element = _element(widget, box, window, ids)
                    if not widget.unused:
                        contents.items.append(element)
                    contents.placed.append(Placed(element, widget, window))
                elif words := (widget.value or widget.name).strip():
                    contents.items.append(Text(words, box))
        found.append(contents)
    return found


def without_browser_bar(items: list[Item], page: Box) -> list[Item]:
    """Put the tab strip and the address bar in the background: the header says what they show."""
    fields = (i for i in items if isinstance(i, Element) and i.role == "textbox")
    address = min((f for f in fields if f.box.y < page.y), key=lambda f: f.box.y, default=None)
    if not address or "focused" in address.states:
        return items
    return [replace(i, background=i.box.center.y < address.box.bottom) for i in items]


def _unused_marked(widgets: list[Widget]) -> list[Widget]:
    """Mark a sheet's empty cells that are neither among its data nor next to it."""
    cells = [widget for widget in widgets if widget.role == "sheetcell"]
    filled = [cell.box for cell in cells if cell.value]
    right = max((box.right for box in filled), default=min((c.box.x for c in cells), default=0))
    bottom = max((box.bottom for box in filled), default=min((c.box.y for c in cells), default=0))
    for cell in cells:
        cell.unused = cell.box.x > right or cell.box.y > bottom
    return widgets


def _in_reading_order(widgets: list[Widget]) -> list[Widget]:
    """Open menus first, then line by line, then unused cells."""
    lines: list[list[Widget]] = []
    for widget in sorted((w for w in widgets if not w.floating), key=lambda w: w.box.y):
        if not lines or widget.box.y >= min(w.box.center.y for w in lines[-1]):
            lines.append([])
        lines[-1].append(widget)
    in_lines = [w for line in lines for w in sorted(line, key=lambda w: w.box.x)]
    in_menus = [widget for widget in widgets if widget.floating]
    return in_menus + sorted(in_lines, key=lambda w: w.unused)


def _renamed(widgets: list[Widget]) -> list[Widget]:
    """Number the fields that have only their panel's name, and cut a help text to a name."""
    borrowers = [w for w in widgets if w.role and w.name and w.name == w.section]
    alike = Counter((w.role, w.name) for w in borrowers)
    crowded = {name for (_, name), count in alike.items() if count > 1}
    numbers: Counter[str] = Counter()
    for widget in borrowers:
        if widget.name in crowded:
            numbers[widget.name] += 1
            widget.better_name = f"{widget.name}, field {numbers[widget.name]}"
    for widget in widgets:
        if widget.role == "button" and len(widget.name) > _MAX_BUTTON_NAME:
            widget.better_name = widget.name.partition(". ")[0]
    return widgets


def _visible(widget: Widget, window: Window, stack: Stack) -> Box | None:
    if widget.floating:
        # Its menu is a window of its own: the one that holds the whole item.
        menus = [w for w in stack.windows if w.popup and w.box.contains(widget.box.center)]
        window = next((w for w in menus if w.box.overlap(widget.box) == widget.box), window)
    return stack.visible(widget.box, window)


def _element(widget: Widget, box: Box, window: Window, ids: Ids) -> Element:
    context = {"window": window.title, "section": widget.section}
    name, value = " ".join(widget.name.split()), widget.value
    if widget.role == "terminal" and value:
        value = re.sub(r" +\n", "\n", value).rstrip()
    return Element(
        id=ids.of(widget.key),
        role=widget.role,
        name=widget.better_name or name,
        box=box,
        value=value,
        enabled=widget.enabled,
        states=widget.states,
        context={kind: words for kind, words in context.items() if words},
        former={"name": name} if widget.better_name else {},
    )
