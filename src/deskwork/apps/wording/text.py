"""Tidying an answer, and finding the words around a place in it."""

import re
import unicodedata
from typing import Literal

MAX_ANSWER = 20_000

Span = tuple[int, int]
# What is `aside` is neither offered as the answer nor ruled out.
Stance = Literal["affirmed", "denied", "aside"]

# Pieces of patterns. `END` ends a clause, and `NEXT` leads up to the place that is being judged.
NOT = r"(?:\b(?:not|never|cannot|no longer)|n't)"
END = r" ?(?:[.,;!)\n]|$)"
NEXT = r" [^\w\n]*\Z"
ADVERB = r"(?: (?:actually|certainly|definitely|even|exactly|quite|really))?"

_CLAUSE_BREAK = re.compile(r"[.;!?](?!\w)|\n|, (?:and|so|while)\b|\bbut\b")
_REACH = 80

_MARKUP = re.compile(
    r"</?[A-Za-z][\w-]*>|^ *> |~~[^~\n]+~~|(?<=\d)\*(?=\d)|(?P<unseen>[*`]|\\(?=_))", re.MULTILINE
)
_SIGNS = str.maketrans("\N{RIGHT SINGLE QUOTATION MARK}\N{MINUS SIGN}\N{HYPHEN}", "'--")
_UNSEEN = re.compile("[\u0300-\u0337\u00ad\u200b-\u200f\u2060\ufeff]")


def plain(text: str) -> str:
    """In lower case, with no markup or accents. One too long to read through states nothing."""
    text = unicodedata.normalize("NFKD", text if len(text) <= MAX_ANSWER else "")
    text = unicodedata.normalize("NFC", _UNSEEN.sub("", text)).translate(_SIGNS)
    text = _MARKUP.sub(lambda found: "" if found["unseen"] else " ", text.replace("{,}", ","))
    return re.sub(r"[^\S\n]+", " ", re.sub(r"\s*\n\s*", " \n", text.casefold().strip()))


def words_before(text: str, start: int) -> str:
    return text[max(start - _REACH, 0) : start]


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    """The words of the same clause that come before this place, and those that come after it."""
    before, after = words_before(text, start), text[end : end + _REACH]
    return _CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after)[0]
