"""What every reader of a model's reply needs: its answer without its thinking, and its blocks."""

import re
from typing import NamedTuple

from deskwork.core.text import well_formed
from deskwork.models.model import Reply

_THINKING = re.compile(r"\s*<(think|thinking|reasoning)>.*?(</\1>|\Z)", re.DOTALL | re.IGNORECASE)
# Some servers put the opening tag into the prompt, so that only the closing one comes back.
_END_OF_THINKING = re.compile(r"^</think>$", re.MULTILINE)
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
    while thinking := _THINKING.match(text):
        text = text[thinking.end() :]
    if (end := _END_OF_THINKING.search(text)) and not _is_in_block(text[: end.start()]):
        text = text[end.end() :]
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


def _is_in_block(text_so_far: str) -> bool:
    last = lines_and_blocks(text_so_far)[-1]
    return isinstance(last, Block) and not last.closed
