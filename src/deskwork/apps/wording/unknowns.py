"""Answers that say that what was asked is not known, whatever else they mention.

"I can't tell who ..." may be a caveat about something else. So it counts only if it speaks of
what is asked, and nothing is given outright as the answer.
"""

import re
from collections.abc import Collection

from deskwork.apps.wording.text import NOT, Span, clause_around

# "I cannot tell", "the log does not show", "it is unclear".
_NOT_KNOWN = (
    rf"(?:(?:{NOT}(?: able to)?|\bunable to|\bfailed to|\b(?:no way|impossible) to) (?:tell|know"
    r"|say|see|show|record|determine|identify|establish|find(?: out)?|(?:work|figure) out)"
    rf"(?: me| us)?|\b(?:no (?:idea|record of)|unclear|unknown)|{NOT} (?:clear|sure|known))"
)
# "... is unknown", "... cannot be determined".
_IS_NOT_KNOWN = (
    r"(?:(?:is|was|remains)(?: still)? (?:unknown|unclear)|(?:is|was|can|could) ?(?:not|n?'t)"
    r"(?: be)? (?:known|shown|recorded|available|determined|found))"
)
# "..., so I looked in the log" goes on to find out.
_FOR_GOOD = r"(?![^.;\n]{0,80}\b(?:but|so|until|at first|directly|without)\b)"
_KIND = r"(?:user|person|owner|provider|model|mart|currency|rate|column|detail|ticket|value)s?"
# What the questions ask of a name. A task that asks something new adds its word here.
_ASKED = r"\b(?:paused|deleted|depends?|highest|most|short|missing|in the way|merged into|did it)\b"
_WHO_IS_OPEN = re.compile(
    rf"{_NOT_KNOWN} (?:who|whose|which {_KIND})(?: (?!else)\w+){{0,3}} {_ASKED}{_FOR_GOOD}"
    rf"|\b(?:who|which {_KIND})(?: \w+)? {_ASKED}(?: \w+){{0,2}} {_IS_NOT_KNOWN}{_FOR_GOOD}"
    rf"|{_ASKED} by an unknown {_KIND}"
)
_AMOUNT = r"the (?:real |true |actual |correct )?(?:answer|total|number|figure|count)"
_AMOUNT_IS_OPEN = re.compile(
    rf"(?:{_NOT_KNOWN} (?:how m(?:any|uch)(?: failed| there \w+)?|{_AMOUNT})"
    rf"|\b{_AMOUNT}(?: of fail\w+ \w+)? {_IS_NOT_KNOWN}) ?(?:[.;!\n]|$)"
)

# What gives something outright: "Ana.", "it was Ana", "the total is 42", "Ana did".
_BARE = re.compile(r"\W*(?:\(.*)?")
_GIVEN_BEFORE = re.compile(
    r"(?:\b(?:it|that|answer|user|total|figure|count|number)(?: is| was|'s)|[:=]"
    r"|\b(?:shows|names|says))(?: user)?\W*$"
)
# So does a clause that says of a name what questions ask: who is first, last or in the way.
_ANSWERING = re.compile(
    r"\b(?:last|latest|most|highest|depends?|short|underpaid|missing|no|not|lacks?|twice|two"
    r"|duplicate\w*|deleted|merged|did\W*$)\b"
)


def leaves_name_open(text: str, spans: Collection[Span]) -> bool:
    """As in "Ana owns it. The log does not show who paused it"."""
    unknown = _WHO_IS_OPEN.search(text)
    if not unknown:
        return False
    # Its own words answer nothing, though a later clause that says what was asked does.
    rest = f"{text[: unknown.start()]}{'.' * len(unknown[0])}{text[unknown.end() :]}"
    for start, end in spans:
        head, tail = clause_around(rest, start, end)
        clause = f"{head} {tail}"
        is_found = start > unknown.start() and re.search(_ASKED, clause)
        if is_found or _is_outright(head, tail) or _ANSWERING.search(clause):
            return False
    return True


def leaves_number_open(text: str, spans: Collection[Span]) -> bool:
    """As in "The total is unknown. One row has 42"."""
    return bool(_AMOUNT_IS_OPEN.search(text)) and not any(
        _is_outright(*clause_around(text, start, end)) for start, end in spans
    )


def _is_outright(head: str, tail: str) -> bool:
    return bool(_GIVEN_BEFORE.search(head) or (_BARE.fullmatch(head) and _BARE.fullmatch(tail)))
