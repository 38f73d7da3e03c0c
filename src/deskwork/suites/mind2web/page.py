"""A recorded page as elements and text.

Nothing here is told which candidate is the target. They come in document order, and are numbered
anew, since a target's own id is often out of sequence. Only the attributes named here are read.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from lxml import etree

from deskwork.core.observation import Box, Element, Text
from deskwork.screen.text import render
from deskwork.screen.view import View
from deskwork.suites.mind2web.records import Candidate

Node = etree._Element

NODE_ID = "backend_node_id"
NOWHERE = Box(0, 0, 0, 0)
NAME_WORDS, CONTAINER_WORDS, ROW_WORDS = 30, 10, 20
# The role of an ancestor that has a label, and the kind of context that it gives.
CONTEXT_ROLES = {
    "row": "row",
    "region": "section",
    "dialog": "dialog",
    "window": "window",
    "group": "label",
}

_TAG_ROLES = {"a": "link", "select": "combobox", "textarea": "textbox", "svg": "img"}
_TAG_ROLES |= {"li": "listitem", "td": "cell", "th": "columnheader", "tr": "row"}
_TAG_ROLES |= {tag: tag for tag in ("button", "img", "option", "label")}
_TAG_ROLES |= {f"h{level}": "heading" for level in range(1, 7)}
_INPUT_ROLES = {"checkbox": "checkbox", "radio": "radio", "range": "slider", "search": "searchbox"}
_INPUT_ROLES |= dict.fromkeys(("submit", "button", "reset", "image", "file"), "button")
_CONTAINER = "generic"
_LABELS = ("alt", "title", "placeholder", "label", "name")


class Page:
    def __init__(self, html: str, candidates: Iterable[Candidate]) -> None:
        root = _parse(html)
        offered = {candidate.backend_node_id: candidate for candidate in candidates}
        nodes: dict[str, Node] = {}
        for node in root.iter(etree.Element):
            if (node_id := node.get(NODE_ID, "")) in offered:
                nodes.setdefault(node_id, node)
        # Cleaning drops a few candidates from the HTML. They follow from the top down.
        dropped = [each for node_id, each in offered.items() if node_id not in nodes]
        for each in sorted(dropped, key=_from_the_top):
            nodes[each.backend_node_id] = node = etree.SubElement(root, "div")
            with suppress(ValueError):
                node.tag = each.tag
        self._root = root
        # The data set's id for each element's.
        self.node_ids = dict(enumerate(nodes, 1))
        self._elements = {
            nodes[node_id]: _element(number, nodes[node_id], _attributes(offered[node_id]))
            for number, node_id in self.node_ids.items()
        }
        self.elements = [*self._elements.values()]

    def text(self, title: str) -> str:
        return render(View([*self._items()], [f"Page: {title}"] if title else []))

    def _items(self) -> Iterator[Element | Text]:
        holds = Counter(outer for node in self._elements for outer in node.iterancestors())
        # The names of the elements that the walk is inside, whose words need no repeating.
        names: list[str] = []
        for event, node in etree.iterwalk(self._root, events=("start", "end")):
            element = self._elements.get(node)
            if element and event == "start":
                is_wrapper = element.role == _CONTAINER and holds[node] > 1
                yield (listed := replace(element, name="") if is_wrapper else element)
                names.append(" ".join([listed.name, *listed.options]))
            elif element:
                names.pop()
            words = " ".join(((node.text if event == "start" else node.tail) or "").split())
            if words and not any(words in name for name in names):
                yield Text(words, NOWHERE)


def _parse(html: str) -> Node:
    """Mind2Web's pages are XML. Those that others make in its form may be plain HTML."""
    content = html.encode()
    as_xml = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, remove_comments=True, huge_tree=True
    )
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(content, as_xml)
    as_html = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    root = etree.fromstring(content, as_html) if content.strip() else None
    return etree.Element("html") if root is None else root


def _attributes(candidate: Candidate) -> dict[str, str]:
    given = candidate.attributes
    with suppress(ValueError):
        given = json.loads(given) if isinstance(given, str) else given
    if not isinstance(given, dict):
        return {}
    return {name: str(value) for name, value in given.items() if value is not None}


def _from_the_top(candidate: Candidate) -> tuple[int, int, str]:
    box = _box(_attributes(candidate))
    return box.y, box.x, candidate.backend_node_id


def _box(attributes: dict[str, str]) -> Box:
    with suppress(ValueError, OverflowError):
        x, y, width, height = map(
            round, map(float, attributes.get("bounding_box_rect", "").split(","))
        )
        if width >= 0 and height >= 0:  # What was not drawn has -1 for each.
            return Box(x, y, width, height)
    return NOWHERE


def _element(number: int, node: Node, given: dict[str, str]) -> Element:
    attributes = given | {str(name).replace("-", "_"): str(v) for name, v in node.attrib.items()}
    role = _role(node, attributes)
    is_field = node.tag in ("input", "textarea", "select") and role != "button"
    value = attributes.get("input_value", attributes.get("value"))
    words = "" if is_field else _words(node, CONTAINER_WORDS if role == _CONTAINER else NAME_WORDS)
    names = [attributes.get("aria_label"), words, *map(attributes.get, _LABELS)]
    names += [] if is_field else [value, *_inner_labels(node)]
    name = next(filter(None, names), "")
    states = attributes.get("states", "").split()
    states += ["checked"] * (
        attributes.get("input_checked", attributes.get("aria_checked")) == "true"
    )
    return Element(
        number,
        role,
        name,
        _box(attributes),
        value=None if value == name or attributes.get("type") == "password" else value,
        enabled="disabled" not in attributes,
        states=tuple(states),
        options=tuple(_words(o, NAME_WORDS) for o in node.iter("option") if node.tag == "select"),
        context=_context(node, name),
    )


def _role(node: Node, attributes: dict[str, str]) -> str:
    if declared := attributes.get("role", "").split():
        return declared[0]
    if node.tag == "input":
        return _INPUT_ROLES.get(attributes.get("type", ""), "textbox")
    return _TAG_ROLES.get(str(node.tag), _CONTAINER)


def _words(node: Node, limit: int) -> str:
    return " ".join(islice((word for text in node.itertext() for word in text.split()), limit))


def _inner_labels(node: Node) -> Iterator[str | None]:
    """An icon's label names the link or button around it."""
    for inner in islice(node.iterdescendants(etree.Element), 5):
        yield from map(inner.get, ("aria_label", "alt", "title"))


def _context(node: Node, name: str) -> dict[str, str]:
    context: dict[str, str] = {}
    for outer in node.iterancestors():
        if (kind := CONTEXT_ROLES.get(outer.get("role", ""))) and outer.get("aria_label"):
            context.setdefault(kind, outer.get("aria_label", ""))
        elif kind := {"tr": "row", "li": "row", "label": "label"}.get(str(outer.tag)):
            context.setdefault(kind, _words(outer, ROW_WORDS))
    return {kind: words for kind, words in context.items() if words not in ("", name)}
