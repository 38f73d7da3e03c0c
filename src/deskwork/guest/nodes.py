"""One widget as the host is told of it: its role, name, value and states."""

from dataclasses import dataclass
from typing import Any

from .atspi import Accessible, optional

MAX_TEXT = 20_000

# AT-SPI's roles for what can be acted on, under the names that the web uses.
CONTROLS = {
    "push button": "button", "button": "button", "toggle button": "button",
    "push button menu": "button", "check box": "checkbox", "radio button": "radio",
    "combo box": "combobox", "entry": "textbox", "text": "textbox", "password text": "textbox",
    "spin button": "spinbutton", "slider": "slider", "link": "link", "page tab": "tab",
    "menu": "menuitem", "menu item": "menuitem", "check menu item": "menuitemcheckbox",
    "radio menu item": "menuitemradio", "list item": "option", "tree item": "treeitem",
    "table cell": "cell", "table column header": "columnheader", "terminal": "terminal",
}  # fmt: skip
WORDS = {"label", "static", "heading", "paragraph"}
# What has a text of its own besides its name. A password field is not asked.
VALUED = {"entry", "text", "spin button", "terminal", "paragraph", "combo box"}
LABELLED_BY = 2

Node = dict[str, Any]


@dataclass(frozen=True)
class Place:
    """What a widget inherits from its ancestors."""

    clip: list[int]
    depth: int = 0
    # Inside an open menu, which is a window of its own on top of the rest.
    floating: bool = False
    # The nearest named tool bar or panel, and the name that it lends to a widget without one.
    section: str = ""
    label: str = ""
    parent_box: list[int] | None = None


async def describe(
    widget: Accessible, role: str, name: str, box: list[int], states: set[str], place: Place
) -> Node:
    value = None
    if role in VALUED or (role in WORDS and not name):
        value = await optional(widget.text())
    if role == "combo box" and not value:
        value = await optional(_chosen(widget))
    kind = CONTROLS.get(role, "textbox" if "editable" in states else "")
    if kind and (not name or role == "combo box"):
        name = await optional(_label(widget, kind)) or name or place.label
    return {
        "key": [widget.owner, widget.path],
        "role": kind,
        "name": name[:MAX_TEXT],
        "value": value and value[-MAX_TEXT:],
        "box": box,
        "enabled": "sensitive" in states,
        "states": sorted(states & {"checked", "expanded", "focused", "pressed", "selected"}),
        "floating": place.floating,
        "section": place.section,
    }


def area(widget: Accessible, kind: str, box: list[int]) -> Node:
    """A node of which only the kind and the place matter."""
    return {"key": [widget.owner, widget.path], "role": kind, "name": "", "box": box}


async def _label(widget: Accessible, kind: str) -> str:
    label, around = await labelled_by(widget), widget
    # A field that has a button beside it leaves its label to one of the two grids around it.
    for _ in range(2):
        if kind == "textbox" and not label:
            around = around.other(await around.get("Accessible.Parent"))
            label = await labelled_by(around)
    return label or str(await widget.get("Accessible.Description"))


async def labelled_by(widget: Accessible) -> str:
    for relation, targets in await optional(widget.call("Accessible.GetRelationSet")) or ():
        if relation == LABELLED_BY and targets:
            return str(await widget.other(targets[0]).get("Accessible.Name"))
    return ""


async def _chosen(box: Accessible) -> str:
    item = box.other(await box.call("Selection.GetSelectedChild", "i", 0))
    return str(await item.get("Accessible.Name"))
