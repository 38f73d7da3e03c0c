"""Entering text exactly, in whichever way the field at hand takes it."""

import contextlib
import re
from dataclasses import dataclass
from typing import Literal

from deskwork.core.errors import ActionError
from deskwork.screen.web import quiet
from deskwork.screen.web.cdp import Json, ProtocolError
from deskwork.screen.web.document import Document, Node, Refusal
from deskwork.screen.web.pointer import Pointer, Target
from deskwork.screen.web.tab import Tab

# Of a longer text, only this many last characters are typed key by key.
_MAX_KEYS = 300
_NUMBER = re.compile(r"[-+]?\d*\.?\d*([eE][-+]?\d+)?")

Kind = Literal["line", "lines", "formatted", "select", "rich", "editor", "terminal"]


@dataclass(frozen=True)
class Field:
    """An element, as something to enter values into. `kind` is None if it takes no text."""

    node: Node
    kind: Kind | None
    is_locked: bool
    is_button: bool
    is_numeric: bool
    is_secret: bool
    is_file: bool
    is_mac: bool

    @classmethod
    def at(cls, target: Target) -> "Field":
        if target.node is None:
            raise ActionError(f"There is nothing at {target.name}.")
        with target.named_in_errors():
            return cls._from(target.node.document, target.node.call("field"))

    @classmethod
    def focused(cls, tab: Tab) -> "Field":
        document = Document.of(tab)
        while "frame" in (facts := document.call("focusedField")):
            document = document.child(facts["frame"])
        return cls._from(document, facts)

    @classmethod
    def _from(cls, document: Document, facts: Json) -> "Field":
        return cls(Node(document, facts.pop("node")), **facts)


def type_text(pointer: Pointer, target: Target | None, text: str, replace: bool) -> str:
    """Enter text into the target, or at the caret, and say how it went."""
    text = re.sub(r"\r\n?", "\n", text)
    field = Field.at(target) if target else Field.focused(pointer.tab)
    element = pointer.snapshot.element_for(field.node)
    named = target or Target(str(element) if element else "the focused element", field.node)
    with named.named_in_errors():
        if target and field.is_button:
            raise Refusal("does not take text")
        _check(field, text)
        if field.kind in ("select", "formatted"):
            if target:
                pointer.points_on(target, enabled=True)
            call = "choose" if field.kind == "select" else "setFormatted"
            field.node.call(call, text.strip())
            if text.endswith("\n") and field.kind == "formatted":
                pointer.device.press(["Enter"])
            return f"Set {named.name} to {_quote(text.strip())}."
        if target:
            field = _focus(pointer, target, field)
            _check(field, text)
            _place_caret(pointer, field, replace)
        remark = _enter(pointer, field, text, clears=bool(target) and replace)
    what = "a password" if field.is_secret else _quote(text)
    return f"Typed {what} into {named.name}.{remark}"


def _check(field: Field, text: str) -> None:
    line = text.removesuffix("\n")
    if field.is_locked:
        raise Refusal("is read-only")
    if field.kind == "line" and "\n" in line:
        raise Refusal("holds one line, so only the end of the text may be a line break")
    if field.is_numeric and not _NUMBER.fullmatch(line):
        raise Refusal("takes only a number, such as 1234.5")


def _focus(pointer: Pointer, target: Target, field: Field) -> Field:
    """Click the target as a user would, and find the field that then has the keyboard."""
    pointer.click(target)
    focused = Field.focused(pointer.tab)
    if focused.node == field.node:
        return focused
    # The click may be opening a field of its own, as a search box or a grid cell does.
    quiet.wait_for_quiet(pointer.tab)
    quiet.mark(pointer.tab)
    focused = Field.focused(pointer.tab)
    if field.kind and not focused.kind:
        field.node.call("focusOn")
        focused = Field.focused(pointer.tab)
    if not focused.kind and focused.node != field.node and not target.point:
        raise Refusal("was clicked, but no text field took the keyboard")
    return focused


def _place_caret(pointer: Pointer, field: Field, select_all: bool) -> None:
    if field.kind == "editor":
        # An editor keeps its own selection, and draws only some of its lines.
        command, end = ("Meta", "ArrowDown") if field.is_mac else ("Control", "End")
        with pointer.delivering(field.node, "keyup"):
            pointer.device.press([command, "a" if select_all else end])
    elif field.kind in ("line", "lines", "rich"):
        field.node.call("placeCaret", select_all)


def _enter(pointer: Pointer, field: Field, text: str, clears: bool) -> str:
    if field.kind in (None, "terminal"):
        _write(pointer, field, text)
        return ""
    if clears and not (text.removesuffix("\n") if field.kind == "line" else text):
        with pointer.delivering(field.node, "keyup"):
            pointer.device.press(["Backspace"])
    if field.kind in ("line", "lines"):
        return _enter_plain(pointer, field, text)
    # Keys would set off auto-indent, bracket closing and completion. A paste does not.
    if text and not field.node.document.call("paste", text):
        pointer.tab.call("Input.insertText", text=text)
    return ""


def _enter_plain(pointer: Pointer, field: Field, text: str) -> str:
    """Type with real keys, and remark on it if the field ends up holding something else."""
    submits = field.kind == "line" and text.endswith("\n")
    text = text.removesuffix("\n") if submits else text
    start = field.node.call("contentOf")
    expected = start["before"] + text + start["after"]
    # As keys, Tab would leave the field and Enter might send it.
    for index, part in enumerate([text[:-_MAX_KEYS], *re.split(r"([\n\t]+)", text[-_MAX_KEYS:])]):
        if index % 2:
            _write(pointer, field, part)
        elif part:
            pointer.tab.call("Input.insertText", text=part)
    remark = ""
    with contextlib.suppress(ProtocolError):
        value = field.node.call("contentOf")["value"]
        if value != expected and field.kind == "lines" and Field.focused(pointer.tab) == field:
            # The page added indents or brackets of its own in answer to the keys.
            field.node.call("placeCaret", True)
            pointer.tab.call("Input.insertText", text=expected)
            value = field.node.call("contentOf")["value"]
        if not (value == expected or (start["isBlind"] and text in value)):
            remark = f" It now holds {'something else' if field.is_secret else _quote(value)}."
    if submits:
        pointer.device.press(["Enter"])
    return remark


def _write(pointer: Pointer, field: Field, text: str) -> None:
    with pointer.delivering(field.node, "keyup", len(text)):
        pointer.device.write(text)


def _quote(text: str) -> str:
    shown = text if len(text) <= 80 else f"{text[:79]}…"
    return '"' + shown.replace("\n", "\\n") + '"'
