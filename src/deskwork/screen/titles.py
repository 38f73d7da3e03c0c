"""Finding a window or a tab by a part of its title."""

from collections.abc import Mapping
from typing import TypeVar

from deskwork.core.errors import ActionError

T = TypeVar("T")


def titled(words: str, titles: Mapping[T, str], kind: str) -> T:
    """The first with just this title, or else the first that holds the words, in any case."""
    wanted = words.strip().casefold()
    matches = [each for each, title in titles.items() if wanted in title.casefold()]
    if not matches:
        known = ", ".join(repr(title[:80]) for title in list(titles.values())[:20]) or "none"
        raise ActionError(f"No {kind} has {words[:100]!r} in its title. There are: {known}.")
    return min(matches, key=lambda each: titles[each].casefold() != wanted)
