"""Reading labelled lines such as `ACTION: CLICK`, however they are dressed in Markdown."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from deskwork.prompting.replies import Block, UnusableReplyError, lines_and_blocks
from deskwork.prompting.replies.objects import json_objects

_LABELLED = re.compile(
    r"(?P<indent> *)(?:[-+>#]+ *|\* +|\d+[.)] *)?"
    r"(?P<open>[*_`]*)(?P<label>[A-Za-z]+(?: [A-Za-z]+)?)(?P<close>[*_`]*)"
    r" *(?:[:\uff1a](?P<rest>.*))?"
)
_CODE_SPAN = re.compile(r"(`+)(?!`)(.*?[^`])\1(?!`)(.*)", re.DOTALL)
_QUOTES = {'"': '"', "'": "'", "“": "”", "\u2018": "\u2019"}
_NOTHING = {"", "none", "n/a", "na", "null", "empty", "not applicable", "not needed"}


class _Start(NamedTuple):
    spelling: str
    rest: str
    indent: int


@dataclass
class Field:
    label: str
    # What follows the label, up to the next one.
    lines: list[str] = field(default_factory=list)
    # What was given in a fenced block or a JSON string, and so needs no interpreting.
    literal: str | None = None

    @property
    def whole(self) -> str:
        return "\n".join(self.lines).strip() if self.literal is None else self.literal

    @property
    def line(self) -> str:
        """The first line, without emphasis."""
        return self.whole.strip().partition("\n")[0].replace("**", "").strip()

    @property
    def is_blank(self) -> bool:
        return self.literal is None and self.line.strip("()*_.-—` ").lower() in _NOTHING

    def exact(self) -> str:
        """The value to the character. One that could be read in two ways is not guessed at."""
        if self.literal is not None:
            return self.literal
        text = self.whole
        if bold := re.fullmatch(r"\*\*([^*]+)\*\*", text):
            text = bold[1]
        if text.partition("\n")[0].strip() == "``":
            return ""
        if (span := _CODE_SPAN.fullmatch(text)) and _is_comment(span[3]):
            padded = len(span[1]) > 1 and span[2].startswith(" ") and span[2].endswith(" ")
            return span[2][1:-1] if padded else span[2]
        if closer := _QUOTES.get(text[:1]):
            inside, closed, after = text[1:].partition(closer)
            if "\\" in text:
                raise self._unclear("its backslashes may or may not be escapes")
            if closed and _is_comment(after):
                return inside
        if "\n\n" in text or text.startswith("`"):
            raise self._unclear("it is not clear where it ends")
        return text

    def _unclear(self, why: str) -> UnusableReplyError:
        return UnusableReplyError(
            f"{self.label.upper()} is ambiguous: {why}. Put it in a fenced block, unescaped."
        )


def read_fields(text: str, labels: Mapping[str, str]) -> list[Field]:
    """The fields in order. `labels` maps each spelling, in lower case, to a field's name."""
    parts = lines_and_blocks(_without_outer_fence(text, labels))
    return _from_lines(parts, labels) or _from_json(text, labels)


def _without_outer_fence(text: str, labels: Mapping[str, str]) -> str:
    """Models like to put all their labelled lines in a block, even with another block inside."""
    lines = text.split("\n")
    fences = [number for number, line in enumerate(lines) if line.lstrip().startswith("```")]
    for opening in fences[:-1:2]:
        if any(field.label == "value" for field in _from_lines(lines[:opening], labels)):
            break
        start = _start_of_field(lines[opening + 1], labels)
        if start and not start.spelling.islower():
            lines[opening] = lines[fences[-1]] = ""
            break
    return "\n".join(lines)


def _from_lines(parts: Sequence[str | Block], labels: Mapping[str, str]) -> list[Field]:
    fields: list[Field] = []
    current, indent = None, 0
    for part in parts:
        if isinstance(part, Block):
            if current and not current.whole:
                if not part.closed:
                    raise UnusableReplyError("A fenced block in it is not closed.")
                current.literal = part.text
            current = None
        elif (start := _start_of_field(part, labels)) and not (
            # A deeper line such as "  target: dev" is part of a value.
            current and current.whole and start.indent > indent and not start.spelling.isupper()
        ):
            spelling, rest, indent = start
            fields.append(current := Field(labels[spelling.lower()], [rest]))
        elif current:
            current.lines.append(part)
    return fields


def _start_of_field(line: str, labels: Mapping[str, str]) -> _Start | None:
    found = _LABELLED.fullmatch(line)
    if not found or found["label"].lower() not in labels:
        return None
    rest = found["rest"]
    if rest is None and not (line.lstrip().startswith("#") or found["open"]):
        return None  # Without a colon, only a heading is a label.
    rest = rest or ""
    if (mark := found["open"][::-1]) and not found["close"]:
        # The emphasis ends after the colon, or else at the end of the line.
        rest = rest[len(mark) :] if rest.startswith(mark) else rest.rstrip().removesuffix(mark)
    return _Start(found["label"], rest, len(found["indent"]))


def _from_json(text: str, labels: Mapping[str, str]) -> list[Field]:
    return [
        Field(labels[key.lower()], literal=value)
        if isinstance(value, str) and value.lower() not in _NOTHING
        else Field(labels[key.lower()], [value if isinstance(value, str) else json.dumps(value)])
        for given in json_objects(text)
        for key, value in given.items()
        if key.lower() in labels
    ]


def _is_comment(after: str) -> bool:
    """Whether what follows a closing quote is only a remark about the value."""
    return bool(re.fullmatch(r"\.?[ \t]*(\([^\n]*\)\.?)?[ \t]*(\n\n.*)?", after, re.DOTALL))
