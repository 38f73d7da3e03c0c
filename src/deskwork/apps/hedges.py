"""Stricter readings of an answer that names something, to lay over `answers.says_names`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from deskwork.apps.answers import names_in
from deskwork.apps.wording import plain
from deskwork.core.checks import Check

_OR_ANOTHER = re.compile(
    r"(?<!this )(?<!you )\bor (?:(?:maybe|perhaps|possibly|else) )?(?:another|some(?:one|body)"
    r"|(?:some|any) other|(?:one|any|either) of the (?:others?|rest|remaining))\b"
    r"|\b(?:tie between .{1,40} and|tied with) (?:another|some(?:one|body))\b"
)
_NEGATION = re.compile(r"\b(?:no|not|never)\b|n't\b")
_REQUEST = re.compile(r"\bplease\b|^\W*(?:can|could|will|would)\b(?!.*\b(?:be|been|have)\b)")


def unhedged(check: Check, answer: str | None, *, unnamed: Iterable[str] = ()) -> Check:
    """The check, failed if the answer is like "Ana or somebody else", or has one of `unnamed`."""
    names = check.expected.split(", ") if check.expected else []
    # "Could Mei or someone else chase it?" casts no doubt on an answer that it does not name.
    sentences = [
        each
        for each in re.split(r"[.;\n]", plain(answer or ""))
        if not _REQUEST.search(each) or names_in(each, names)
    ]
    hedges = (_OR_ANOTHER.search(sentence) for sentence in sentences)
    is_hedged = any(each and not _NEGATION.search(each.string, 0, each.start()) for each in hedges)
    return replace(check, passed=False) if is_hedged or names_in(answer, unnamed) else check
