"""Reasons for giving up, in which "no rate for CHF" and "CHF is not there" both blame CHF."""

import re
from collections.abc import Collection

from deskwork.apps.wording.denials import is_dismissed
from deskwork.apps.wording.text import END, NEXT, Span, words_before
from deskwork.apps.wording.unknowns import leaves_name_open
from deskwork.apps.wording.whole import is_withdrawn

# So a negation excuses only where it negates the trouble itself.
_TROUBLE = (
    r"(?:missing|absent|lacking|duplicated|repeated|a duplicate|in the way|to blame"
    r"|the (?:problem|reason|cause|obstacle|issue))"
)
_IS_NOT = r"(?: is| was|'s)(?: not|n't)"
_EXCUSED_BEFORE = re.compile(
    rf"\b(?:(?:it|this|problem|reason|cause|obstacle|missing \w+){_IS_NOT}(?: \w+ by)?"
    rf"|\w+{_IS_NOT} (?:deleted by|removed by|merged into)|(?:deleted|removed),? but not by"
    r"|missing,? but not(?: the one)?(?: for)?|(?:some other|another|a different) \w+, not"
    rf"|no(?:thing| \w+) is {_TROUBLE},? not even|(?:is|are) (?:there|fine|present),? including"
    rf"|not because of|nothing to do with|anything but|some\w+ other than){NEXT}"
)
_EXCUSED_AFTER = re.compile(
    rf"(?: \w+)?(?: (?:is|was) (?:fine|ok(?:ay)?)|{_IS_NOT}(?: what(?:'s| is))? {_TROUBLE})"
    rf"{END}(?! but (?:not|only)\b)| did(?: not|n't) (?:\w+ it|delete|remove)\b"
)
_OR_ANOTHER_AFTER = re.compile(
    r"\W{1,3}(?:or(?: maybe| perhaps| possibly)?|(?:but|though) it (?:could|might|may) be)"
    r" (?:another|some(?:one|body|thing else| other)|one of the \w+)"
    rf"(?: \w+)?(?:{END}| (?:is|was|has|did|\w+ed)\b)"
)


def blames(text: str, spans: Collection[Span]) -> bool:
    """Whether a reason for giving up lays it on what is mentioned at these places."""
    if all(_is_excused(text, start, end) for start, end in spans):
        return False
    is_guess = any(_OR_ANOTHER_AFTER.match(text, end) for _, end in spans)
    return not (is_guess or is_withdrawn(text, spans) or leaves_name_open(text, spans))


def _is_excused(text: str, start: int, end: int) -> bool:
    is_excused = _EXCUSED_BEFORE.search(words_before(text, start)) or _EXCUSED_AFTER.match(
        text, end
    )
    return bool(is_excused) or is_dismissed(text, end)
