"""A view as the text that a model is shown.

Items that stand side by side share a line, so a table row or a toolbar reads as one:

    Order 17 | Paid | [4] button "Refund" | [5] checkbox "Flag" (unchecked)
"""

import json
import re
from collections import defaultdict
from itertools import groupby

from deskwork.core.observation import Box, Element, Text
from deskwork.screen.view import Item, View

# The most characters that `render` returns.
MAX_CHARACTERS = 24_000
_MAX_NOTE = 2_400
_MAX_OPTIONS = 25
_MAX_CONTEXT = 40
# A window's line with this many buttons in a row is a tool bar.
_LEAST_TOOLS = 8
_MAX_INLINE_VALUE = 300
_CONTEXT_KINDS = ("label", "row", "column", "section", "dialog", "window")
# States that say nothing new about an element of this role.
_GIVEN = {
    "tab": {"expanded", "collapsed", "draggable"},
    "combobox": {"collapsed"},
    "button": {"draggable"},
    "treeitem": {"draggable"},
}
_CUT = "(The rest of the screen is left out: it holds too much text.)"

# What would pass for the start of an element, unlike `rows[0]` or a notebook's `[1]:`.
_LIKE_AN_ID = re.compile(
    r"\[(\s*\d+\s*)\](?=\s*[a-zA-Z]*\s*\\?[\"'“])|(?<![\w\])])\[(\d+)\](?= +\w)"
)
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x1f\x7f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)

_to_json = json.JSONEncoder(ensure_ascii=False).encode

_Looks = tuple[str, str, str]


def render(view: View) -> str:
    """The header, the items in reading order, and the footer, in at most `MAX_CHARACTERS`."""
    header = _fit([_one_line(note)[:_MAX_NOTE] for note in view.header], MAX_CHARACTERS // 4)
    footer = _fit([_one_line(note)[:_MAX_NOTE] for note in view.footer], MAX_CHARACTERS // 8)
    room = MAX_CHARACTERS - sum(len(note) + 1 for note in (*header, *footer, _CUT))
    items = _without_repeated_labels([item for item in view.items if not item.background])
    namesakes = defaultdict(list)
    for item in items:
        if isinstance(item, Element):
            namesakes[_looks(item)].append(item)

    rows = _rows(items)
    # When space is short, long texts are cut before any element is dropped.
    for text_limit in (room, 1000, 200, 40):
        lines = [_line(row, namesakes, text_limit) for row in rows]
        lines = [line for line in lines if line.strip("| ")]
        if len(body := _fit(lines, room)) == len(lines):
            return "\n".join([*header, *body, *footer])
    return "\n".join([*header, *body, _CUT, *footer])


def _looks(element: Element) -> _Looks:
    return element.role, element.name, element.value or ""


def _fit(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return lines[:count]
    return lines


def _without_repeated_labels(items: list[Item]) -> list[Item]:
    """Drop the text beside a field that only says its name again."""

    def is_label(index: int, text: str) -> bool:
        return any(
            isinstance(near, Element)
            and (near.value is not None or {"checked", "unchecked", "password"} & {*near.states})
            # A name that was only guessed from the text beside it may be a table's data.
            and not {"label", "row"} <= near.context.keys()
            and near.name == text.strip()
            for near in items[max(0, index - 1) : index + 2]
        )

    return [
        item
        for index, item in enumerate(items)
        if not (isinstance(item, Text) and item.text and is_label(index, item.text))
    ]


def _rows(items: list[Item]) -> list[list[Item]]:
    rows: list[list[Item]] = []
    # The vertical extent of the last row, which is empty if nothing may join it.
    top = bottom = 0
    for item in items:
        box, is_block = item.box, _is_block(item)
        if bottom > top and not is_block and _continues(rows[-1][0], top, bottom, box):
            rows[-1].append(item)
            top, bottom = min(top, box.y), max(bottom, box.bottom)
        else:
            rows.append([item])
            top, bottom = (0, 0) if is_block else (box.y, box.bottom)
    return rows


def _continues(first: Item, top: int, bottom: int, box: Box) -> bool:
    if not (top <= box.y + box.height / 2 < bottom or box.y <= first.box.center.y < box.bottom):
        return False
    # Rows run leftwards too. One that can be clicked is followed by what it holds.
    return isinstance(first, Element) or not first.box.contains(box.center)


def _is_block(item: Item) -> bool:
    """Whether an item is too tall to be part of a line."""
    if isinstance(item, Text):
        return item.text.count("\n") > 2 or (item.text.count("\n") > 0 and "  " in item.text)
    return "scrollable" in item.states or item.box.height > 200 or "\n" in (item.value or "")


def _line(row: list[Item], namesakes: dict[_Looks, list[Element]], limit: int) -> str:
    contexts = _contexts(row, namesakes)
    parts = []
    for are_tools, group in groupby(row, _is_tool):
        run = [*group]
        if are_tools and len(run) >= _LEAST_TOOLS:
            parts += _tool_bar([item for item in run if isinstance(item, Element)])
            continue
        for item in run:
            if isinstance(item, Element):
                is_next_cell = bool(parts and item.role == "sheetcell" and item.value)
                role = "" if is_next_cell else f"{_one_line(item.role)} "
                parts.append(_element(item, role, contexts.get(item.id, ""), limit))
            else:
                text = _shorten(item.text, limit)
                parts.append(_cell(text) if len(row) > 1 else "\n".join(_lines(text)))
    return " | ".join(parts)


def _cell(text: str) -> str:
    """In quotes if it holds the bar that stands between cells."""
    return (
        _quoted(" ".join(text.split())) if "|" in text and text.strip() != "|" else _one_line(text)
    )


def _is_tool(item: Item) -> bool:
    return isinstance(item, Element) and item.role == "button" and "window" in item.context


def _tool_bar(buttons: list[Element]) -> list[str]:
    """Those that can be pressed, with their role said once."""
    tools = [f"[{b.id}] {_one_line(b.name)}{_states(b)}" for b in buttons if b.enabled]
    return [f"Buttons: {', '.join(tools)}"] if tools else []


def _contexts(row: list[Item], namesakes: dict[_Looks, list[Element]]) -> dict[int, str]:
    """By id, the context that tells an element from others of its name, unless its line does."""
    elements = [item for item in row if isinstance(item, Element)]
    wanting = [e for e in elements if len(namesakes[_looks(e)]) > 1 or not e.name]
    if not wanting:
        return {}
    said = " ".join(item.text if isinstance(item, Text) else " ".join(_looks(item)) for item in row)
    ids = {element.id for element in elements}
    # Words that no other line has mark this one.
    is_marked = any(
        any(map(str.isalnum, item.text))
        if isinstance(item, Text)
        else item.name and item.role != "button" and len(namesakes[_looks(item)]) == 1
        for item in row
    )
    contexts: dict[int, str] = {}
    for element in wanting:
        rivals = namesakes[_looks(element)]
        in_line = [rival for rival in rivals if rival.id in ids]
        if element.name and len(in_line) == 1 and (is_marked or contexts):
            continue
        kind, words = _telling_context(element, in_line if len(in_line) > 1 else rivals)
        if not all(word in said for word in words.rstrip("…").split()[:3]):
            contexts[element.id] = f"{kind} {_quoted(_shorten(words, _MAX_CONTEXT))}"
    return contexts


def _telling_context(element: Element, rivals: list[Element]) -> tuple[str, str]:
    for kind in _CONTEXT_KINDS:
        words = element.context.get(kind)
        if not words or words == element.name:
            continue
        if len(rivals) == 1 or any(other.context.get(kind) != words for other in rivals):
            return kind, words
    return "", ""


def _states(element: Element) -> str:
    states = [state for state in element.states if state not in _GIVEN.get(element.role, ())]
    states += [] if element.enabled else ["disabled"]
    return f" ({_one_line(', '.join(states))})" if states else ""


def _element(element: Element, role: str, context: str, limit: int) -> str:
    parts = [f"[{element.id}] {role}{_quoted(element.name)}"]
    value = _shorten(element.value or "", max(limit, _MAX_INLINE_VALUE))
    if value and "\n" not in value:
        parts.append(f"= {_quoted(value)}")
    parts[-1] += _states(element)
    if element.options:
        parts.append("options: " + ", ".join(map(_quoted, element.options[:_MAX_OPTIONS])))
        if len(element.options) > _MAX_OPTIONS:
            parts.append(f"and {len(element.options) - _MAX_OPTIONS} more")
    if context:
        parts.append(f"in {context}")
    if "\n" in value:
        parts.append("=" + "".join(f"\n    {line}" for line in _lines(value)))
    return " ".join(parts)


def _shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _defuse(text: str) -> str:
    """Make outside text unable to pass for an element."""
    if text.isprintable() and "[" not in text:
        return text
    return _LIKE_AN_ID.sub(lambda found: f"⟦{found[1] or found[2]}⟧", _UNPRINTABLE.sub("", text))


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in _defuse(text).splitlines()]


def _one_line(text: str) -> str:
    return _defuse(" ".join(text.split()))


def _quoted(text: str) -> str:
    return _to_json(" ".join(_defuse(text).splitlines()))
