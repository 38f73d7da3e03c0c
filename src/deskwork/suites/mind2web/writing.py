"""An observation as Mind2Web's HTML and candidates, and records as a Parquet file."""

import heapq
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lxml import etree

from deskwork.core.observation import Element, Observation, Text
from deskwork.suites.mind2web.page import CONTEXT_ROLES, NODE_ID, Node

FORMAT = 1

_TAGS = {"link": "a", "button": "button", "img": "img", "option": "option"}
_TAGS |= dict.fromkeys(("textbox", "searchbox", "checkbox", "radio", "spinbutton"), "input")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_LISTS = ("pos_candidates", "neg_candidates", "action_reprs")
# In the published order.
_COLUMNS = (
    "action_uid", "raw_html", "cleaned_html", "operation", "pos_candidates", "neg_candidates",
    "website", "domain", "subdomain", "annotation_id", "confirmed_task", "screenshot",
    "action_reprs", "target_action_index", "target_action_reprs",
)  # fmt: skip


def page_fields(seen: Observation, target: Element) -> dict[str, Any]:
    """The HTML is built from what was on the screen, so a native window has some too."""
    root = etree.Element("html")
    body = etree.SubElement(root, "body")
    items: Iterable[Element | Text] = heapq.merge(seen.texts, seen.elements, key=_height)
    nodes: dict[Element, Node] = {}
    for item in items:
        if isinstance(item, Element):
            nodes[item] = _add_element(body, item)
        else:
            _add(body, "text").text = _legal(item.text)
    for number, node in enumerate(root.iter(), 1):
        node.set(NODE_ID, str(number))
    html = etree.tostring(root, encoding="unicode")
    positive = {"is_original_target": True, "is_top_level_target": True}
    return {
        "raw_html": html,
        "cleaned_html": html,
        "pos_candidates": [json.dumps(_candidate(target, nodes[target]) | positive)],
        "neg_candidates": [
            json.dumps(_candidate(*pair)) for pair in nodes.items() if pair[0] != target
        ],
        "screenshot": {"bytes": seen.screenshot, "path": None},
    }


def write_parquet(tasks: Iterable[list[dict[str, Any]]], path: Path) -> None:
    """A row group for each task, so that neither writer nor reader holds more."""
    import pyarrow
    import pyarrow.parquet

    text = pyarrow.string()
    picture = pyarrow.struct({"bytes": pyarrow.binary(), "path": text})
    types = dict.fromkeys(_COLUMNS, text) | dict.fromkeys(_LISTS, pyarrow.list_(text))
    # With this, the `datasets` library opens the screenshots as pictures.
    features = {"info": {"features": {"screenshot": {"_type": "Image"}}}}
    metadata = {"huggingface": json.dumps(features), "deskwork_format": str(FORMAT)}
    schema = pyarrow.schema(types | {"screenshot": picture}, metadata)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for rows in tasks:
            writer.write_table(pyarrow.Table.from_pylist(rows, schema))


def _height(item: Element | Text) -> int:
    return item.box.y


def _add_element(parent: Node, element: Element) -> Node:
    for role, kind in reversed(CONTEXT_ROLES.items()):
        if words := element.context.get(kind):
            parent = _add(parent, "div", role=role, aria_label=words)
    node = _add(
        parent,
        "select" if element.options else _TAGS.get(element.role, "div"),
        role=element.role,
        aria_label=element.name or None,
        input_value=element.value,
        states=" ".join(element.states) or None,
        disabled=None if element.enabled else "true",
    )
    if element.name and node.tag not in ("input", "select"):
        _add(node, "text").text = _legal(element.name)
    for option in element.options:
        _add(_add(node, "option"), "text").text = _legal(option)
    return node


def _add(parent: Node, tag: str, **attributes: str | None) -> Node:
    given = {name: _legal(value) for name, value in attributes.items() if value is not None}
    return etree.SubElement(parent, tag, given)


def _candidate(element: Element, node: Node) -> dict[str, Any]:
    attributes = {**dict(node.items()), "bounding_box_rect": ",".join(map(str, element.box))}
    return {"tag": node.tag, "attributes": json.dumps(attributes), NODE_ID: node.get(NODE_ID)}


def _legal(text: str) -> str:
    return _NOT_XML.sub("", text)
