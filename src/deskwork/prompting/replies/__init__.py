"""What every reader of a model's reply needs: its answer, and its blocks."""

import re
from typing import NamedTuple

from deskwork.core.text import well_formed
from deskwork.models.model import Reply

_OPENING = re.compile(r"([^`]*)(`{3,})[ \t]*([\w+#-]*)[ \t]*")
_ON_ONE_LINE = re.compile(r"([^`]*)```(?:(json|python|py)\b)?([^`].*?)```[ \t]*", re.IGNORECASE)


class UnusableReplyError(Exception):
    """Says why to the model, and so never quotes a page."""


class Block(NamedTuple):
    """A fenced block of Markdown."""

    language: str
    text: str
    closed: bool = True


def usable_text(reply: Reply) -> str:
    if reply.ending == "refused":
        raise UnusableReplyError("It was withheld. If you will not do the task, give up.")
    if reply.ending == "truncated":
        # What is left may still parse, as half of a command does.
        raise UnusableReplyError("It was cut off at the length limit. Write less.")
    text = well_formed(reply.text).replace("\r\n", "\n")
    if not text.strip():
        raise UnusableReplyError("It held no answer.")
    return text.strip()


def lines_and_blocks(text: str) -> list[str | Block]:
    """The text in order, as lines of prose and fenced blocks."""
    found: list[str | Block] = []
    lines = text.split("\n")[::-1]
    while lines:
        line = lines.pop()
        if short := _ON_ONE_LINE.fullmatch(line):
            found += [short[1], Block((short[2] or "").lower(), short[3].strip())]
        elif opening := _OPENING.fullmatch(line):
            before, fence, language = opening.groups()
            indent = "" if before.strip() else before
            found += [before, _take_block(lines, fence, language.lower(), indent)]
        else:
            found.append(line)
    return found


def _take_block(stack: list[str], fence: str, language: str, indent: str) -> Block:
    body: list[str] = []
    while stack:
        line = stack.pop()
        if line.strip().startswith(fence) and not line.strip().strip("`"):
            return Block(language, "\n".join(body))
        body.append(line.removeprefix(indent))
    text = "\n".join(body)
    # A closing fence is sometimes left at the end of the last line.
    return Block(language, text.removesuffix(fence), closed=text.endswith(fence))
