"""Native windows' widgets as elements."""

import re
from dataclasses import dataclass

from pydantic import BaseModel, TypeAdapter

from deskwork.core.guest import Guest
from deskwork.core.observation import Box, Element, Text
from deskwork.screen.desktop.windows import Stack, Window
from deskwork.screen.view import Ids


class Widget(BaseModel):
    # The program's name on the bus, and the object's within it.
    key: tuple[str, str]
    # Empty for plain words, and "page" for the place where a browser shows its page.
    role: str
    name: str
    box: Box
    value: str | None = None
    enabled: bool = True
    states: tuple[str, ...] = ()
    floating: bool = False
    section: str = ""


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
    answering: bool


_REPLY = TypeAdapter(list[list[Widget] | None])


def read_windows(guest: Guest, stack: Stack, windows: list[Window], ids: Ids) -> list[Contents]:
    reply = guest.call("widgets.read", windows=[window.model_dump() for window in windows])
    listed: set[tuple[str, str]] = set()
    found = []
    for window, widgets in zip(windows, _REPLY.validate_python(reply), strict=True):
        contents = Contents([], [], [], answering=widgets is not None)
        for widget in _in_reading_order(widgets or []):
            if widget.role == "page":
                contents.pages.append(widget.box)
            elif widget.key not in listed and (box := _visible(widget, window, stack)):
                listed.add(widget.key)  # An open menu shows under its window and as its own.
                if widget.role:
                    element = _element(widget, box, window, ids)
                    contents.items.append(element)
                    contents.placed.append(Placed(element, widget, window))
                elif words := (widget.value or widget.name).strip():
                    contents.items.append(Text(words, box))
        found.append(contents)
    return found


def _in_reading_order(widgets: list[Widget]) -> list[Widget]:
    """Open menus first, then line by line. A toolkit's own order is often far from that."""
    lines: list[list[Widget]] = []
    for widget in sorted((w for w in widgets if not w.floating), key=lambda w: w.box.y):
        if not lines or widget.box.y >= min(w.box.center.y for w in lines[-1]):
            lines.append([])
        lines[-1].append(widget)
    in_menus = [widget for widget in widgets if widget.floating]
    return in_menus + [w for line in lines for w in sorted(line, key=lambda w: w.box.x)]


def _visible(widget: Widget, window: Window, stack: Stack) -> Box | None:
    if widget.floating:
        # Its menu is a window of its own: the one that holds the whole item.
        menus = [w for w in stack.windows if w.popup and w.box.contains(widget.box.center)]
        window = next((w for w in menus if w.box.overlap(widget.box) == widget.box), window)
    return stack.visible(widget.box, window)


def _element(widget: Widget, box: Box, window: Window, ids: Ids) -> Element:
    context = {"window": window.title, "section": widget.section}
    value = widget.value
    if widget.role == "terminal" and value:
        value = re.sub(r" +\n", "\n", value).rstrip()
    return Element(
        id=ids.of(widget.key),
        role=widget.role,
        name=" ".join(widget.name.split()),
        box=box,
        value=value,
        enabled=widget.enabled,
        states=widget.states,
        context={kind: words for kind, words in context.items() if words},
    )
