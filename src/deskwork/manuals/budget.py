"""Fitting passages into a number of tokens."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from deskwork.manuals.passage import Passage

# Every model has its own tokenizer. These are about the pieces that they make.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,2}|\n\s*| {2,}|\S")
_CUT = "\n(Only part of this passage is shown.)"
# A shorter part than this is not worth showing.
_LEAST = 100


def tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def written(passage: Passage) -> str:
    """As a model is shown it."""
    return f"Source: {passage.address}\nTitle: {passage.path}\n{passage.text}"


def fitted(passages: Iterable[Passage], budget: int) -> Iterator[Passage]:
    """The passages in order, until the budget is spent."""
    left = budget
    for passage in passages:
        # One long table must not crowd out all the rest.
        if passage.excerpt and tokens(passage.text) > max(budget / 2, 2 * tokens(passage.excerpt)):
            passage = replace(passage, text=passage.excerpt + _CUT)
        if (cost := tokens(written(passage)) + 1) > left:
            room = left - tokens(written(replace(passage, text=_CUT))) - 2
            if room >= _LEAST:
                yield replace(passage, text=_start(passage.excerpt or passage.text, room) + _CUT)
            return
        left -= cost
        yield passage


def _start(text: str, count: int) -> str:
    end = max((token.end() for token in islice(_TOKEN.finditer(text), count)), default=0)
    return text[:end].rstrip()
