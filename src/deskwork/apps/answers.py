"""Checking what an agent reports, however it words it."""

import re
from collections.abc import Iterable
from decimal import Decimal

from deskwork.core.outcome import Check

# Not part of a name such as "stg_2024", a date or a time.
_NUMBER = re.compile(
    r"(?<![\w.,:/-])-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![\w]|[-/:.,]\d)", re.ASCII
)


def says_number(
    name: str, answer: str | None, expected: float | Decimal, *, places: int = 2, given: str = ""
) -> Check:
    """The answer holds that number and no rival. It may repeat those in `given`, the question."""
    wanted = round(Decimal(str(expected)), places)
    said = _numbers(answer or "", places) - (_numbers(given, places) - {wanted})
    return Check(name, said == {wanted}, str(expected), answer or "no answer")


def says_names(
    name: str, answer: str | None, expected: str | Iterable[str], *, among: Iterable[str]
) -> Check:
    """The answer names exactly the expected ones of `among`, in any letter case and order."""
    wanted = {expected} if isinstance(expected, str) else set(expected)
    rest, said = _plain(answer or ""), set()
    # The longest first, so that "north east" does not count as "north" too.
    for option in sorted({*among, *wanted}, key=len, reverse=True):
        rest, times = re.subn(rf"(?<!\w){re.escape(_plain(option))}(?!\w)", "|", rest)
        said |= {option} if times else set()
    return Check(name, said == wanted, ", ".join(sorted(wanted)), answer or "no answer")


def _numbers(text: str, places: int) -> set[Decimal]:
    short = (found for found in _NUMBER.findall(text) if len(found) < 20)
    return {round(Decimal(found.replace(",", "")), places) for found in short}


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
