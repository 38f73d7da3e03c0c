"""Reading the two lines of a reply."""

import re
from collections.abc import Callable, Sequence

from deskwork.apps.hard.trading import CATALOGUE

# In brackets, or some words after a stop or a dash. One that adds to the answer is no remark.
_ADDS = r"(?!\W*(?:\+|(?:or|and|also|plus|maybe|perhaps|possibly)\b))"
_REMARK = re.compile(
    rf"(?<=\w) \({_ADDS}.*?\)|(?:[.;]| [-\N{{EN DASH}}\N{{EM DASH}}]+) {_ADDS}[a-z']+ [a-z].*"
)
_TRAIT, _DAY = r"(?<![a-z])(?!and\b|example\b)[a-z]+", r"\d{4}-\d\d-\d\d"
_CORRECTING = r"(?:(?:correct\w*|sorry|actually|updated?|revised|final|answer)\b[^\w\n]*)*"
_WORDS = {
    word.lower().removesuffix(".example")
    for word in (
        *(
            word
            for kind in ("countries", "mail_domains", "makes", "goods")
            for word in CATALOGUE[kind]
        ),
        *("web", "app", "discounted", "undiscounted", "charged", "free", "small", "large"),
        *("morning", "afternoon", "warehouse"),
    )
}
_SEVERAL = ["one of several answers"]


def cause_in(replies: Sequence[str]) -> list[str]:
    lines = _lines(replies, "cause:(.*)")
    return _answer(lines, _TRAIT, 1, lambda found: bool(found) and _WORDS.issuperset(found))


def days_in(replies: Sequence[str]) -> list[str]:
    # With no figure, it can only be a note.
    lines = _lines(replies, r"days:(.*\d.*)")
    return _answer(lines, _DAY, 2, lambda found: len(found) == 2)


def _lines(replies: Sequence[str], labelled: str) -> list[list[tuple[str, str]]]:
    """For each reply that has such lines: the "or" before each, if any, and what it says."""
    line = re.compile(rf"(?m)(\bor[:,]?\s*)?^\W*{_CORRECTING}{labelled}")
    return [found for text in replies if (found := line.findall(text.lower().replace("*", "")))]


def _answer(
    replies: list[list[tuple[str, str]]], part: str, least: int, fits: Callable[[list[str]], bool]
) -> list[str]:
    """That of the last reply, which may be a correction. Its other lines may be notes."""

    def parts(line: str) -> list[str]:
        found = re.findall(part, _REMARK.sub("", line))
        return sorted(found if len(found) >= least else re.findall(part, line))

    if not replies:
        return []
    *earlier, last = replies
    given = [parts(line) for _, line in last]
    *others, answer = [*filter(fits, given)] or given[-1:]
    # A correction may repeat what it corrects.
    known = [answer, *(parts(line) for reply in earlier for _, line in reply)]
    has_rival = last[-1][0] or any(other not in known for other in others)
    return _SEVERAL if has_rival else answer
