"""An observation as the accessibility tree that Spider2-V's agents read, and as their table."""

import re
from typing import NamedTuple

from lxml import etree

from deskwork.core.observation import Box, Element, Observation

# Each attribute is written twice, since OSWorld's agents look for it in namespaces of their own.
STATE_NAMESPACES = {
    "st": "uri:deskat:state.at-spi.gnome.org",
    "ost": "https://accessibility.ubuntu.example.org/ns/state",
}
PLACE_NAMESPACES = {
    "cp": "uri:deskat:component.at-spi.gnome.org",
    "ocp": "https://accessibility.ubuntu.example.org/ns/component",
}
# AT-SPI's name for each role. The agents' filter drops page tabs and table headers, so those get
# the nearest name that it keeps. Any other role is a section, as Chromium calls a plain box.
TAGS = {
    "button": "push-button", "switch": "toggle-button", "tab": "toggle-button",
    "checkbox": "check-box", "radio": "radio-button", "combobox": "combo-box",
    "textbox": "entry", "searchbox": "entry", "spinbutton": "spin-button", "slider": "slider",
    "link": "link", "menuitem": "menu-item", "menuitemcheckbox": "check-menu-item",
    "menuitemradio": "radio-menu-item", "option": "list-item", "listitem": "list-item",
    "treeitem": "tree-item", "cell": "table-cell", "gridcell": "table-cell",
    "sheetcell": "table-cell", "columnheader": "table-cell", "rowheader": "table-cell",
    "image": "image", "canvas": "canvas", "terminal": "terminal",
}  # fmt: skip
HEADINGS = ("TAG", "NAME", "POSITION (top-left x & y)", "SIZE (width & height)", "TEXT")

_STATES = {"checked", "collapsed", "expanded", "focused", "pressed", "required", "selected"}
_NOT_XML = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Node(NamedTuple):
    tag: str
    name: str
    text: str
    box: Box
    states: set[str]


def as_xml(seen: Observation) -> str:
    root = etree.Element("desktop-frame", name="main", nsmap=STATE_NAMESPACES | PLACE_NAMESPACES)
    for node in _nodes(seen):
        child = etree.SubElement(root, node.tag, name=_NOT_XML.sub("", node.name))
        child.text = _NOT_XML.sub("", node.text) or None
        for namespace in STATE_NAMESPACES.values():
            for state in sorted({"showing", "visible", *node.states}):
                child.set(f"{{{namespace}}}{state}", "true")
        for namespace in PLACE_NAMESPACES.values():
            child.set(f"{{{namespace}}}screencoord", str(node.box[:2]))
            child.set(f"{{{namespace}}}size", str(node.box[2:]))
    return etree.tostring(root, encoding="unicode")


def as_table(seen: Observation) -> str:
    """The nodes that the agents' filter keeps."""
    rows = [
        (tag, " ".join(name.split()), str(box[:2]), str(box[2:]), repr(text.strip()))
        for tag, name, text, box, states in _nodes(seen)
        if "enabled" in states
    ]
    return "".join("\t".join(row) + "\n" for row in [HEADINGS, *rows])


def _nodes(seen: Observation) -> list[Node]:
    """Agents cut the list at a number of tokens, so a sheet's empty cells come last."""

    def is_blank(element: Element) -> bool:
        return element.role == "sheetcell" and not element.value

    return [
        *(_node(element) for element in seen.elements if not is_blank(element)),
        *(Node("static", words.text, words.text, words.box, {"enabled"}) for words in seen.texts),
        *(_node(element) for element in seen.elements if is_blank(element)),
    ]


def _node(element: Element) -> Node:
    tag, states = TAGS.get(element.role, "section"), _STATES.intersection(element.states)
    if element.enabled:
        states |= {"enabled", "sensitive"}
        if tag == "entry" and "readonly" not in element.states:
            states.add("editable")
    # The filter drops what has no name, and the agent could then not aim at it.
    name = element.name or element.context.get("label") or element.role
    return Node(tag, name, element.value or "", element.box, states)
