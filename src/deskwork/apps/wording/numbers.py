"""What an answer says of a number that it mentions."""

import re

from deskwork.apps.wording.denials import EXCEPTED, is_denial, is_dismissed
from deskwork.apps.wording.text import END, NEXT, Stance, words_before

_IS_WRONG = (
    r"(?:(?: is| was|'s| would be| turn(?:s|ed) out(?: to be)?) (?:wrong|incorrect|a mistake)\b"
    rf"| ?(?:is|was|'s|can|does) ?(?:not|n?'t)(?: be| look)? (?:right|correct|it){END})"
)
_THAT = r"(?:that|this)(?: (?:answer|figure|number|count|total))?"
# "42 is wrong", "42 kWh, but that figure is not right", "42 is too high".
_DENIED_AFTER = re.compile(
    rf"(?: \w+)?\W{{0,3}}?(?: which| but (?:{_THAT}|it))?{_IS_WRONG}"
    rf"|(?: \w+)? (?:is|was)(?: too (?:high|low)|(?: not|n't)(?:{END}| (?:the|my|what)\b))"
)
# The number is that of something else: "twice 42", "off by 42", "42 is the wrong figure".
_OTHER_BEFORE = re.compile(
    r"\b(?:(?:^|(?<=\bis )|(?<=[.:] ))(?:twice|double|half(?: of)?)|off by) [$€£]?\Z"
)
_OTHER_AFTER = re.compile(
    r"(?: \w+)? (?:is|was) the (?:(?:wrong|incorrect) (?:answer|figure|number|count|total)"
    r"|\w+ (?:for|of) (?:another|a different))\b"
)
# What is counted on the way to an answer, and no built-in question asks for.
_WORKING = re.compile(
    r"(?: (?:parquet|asset|other|duplicated?|repeated|resent|distinct|unique|charging))*"
    r" (?:files?|checks|decimals?|sessions?|duplicates?)\b"
)
# "They add up to 5" and "it was spread over 5" are exact.
_EXACT_BEFORE = re.compile(
    r"\b(?:(?:add|sum|total|round|come|came)\w*(?: \w+)? up to"
    r"|(?:spread|split|scattered|distributed|divided|summed)(?: \w+)? over"
    r"|(?:filed|held|kept|listed|registered|stored) under) \W*$"
)
_BOUND_BEFORE = re.compile(
    r"\b(?:(?:more|less|fewer|greater|higher|lower) than|at (?:the very )?(?:least|most)|up to"
    rf"|over|under|above|below|exceeds|a (?:minimum|maximum) of){NEXT}|(?<![-=>])[<>≤≥]=? ?$"
)
_BOUND_AFTER = re.compile(
    rf"\+|(?: \w+)?,? (?:or (?:more|less|fewer|higher|lower|so)\b|at (?:least|most){END}"
    r"|(?:maybe|perhaps|possibly) (?:more|less|fewer)\b|give or take)"
)

# "42%", "42 kWh per session", "an average of 42". But "per the dashboard" only names a source.
_EACH = r"(?:session|charge|row|order|shipment|customer|hour|day|month|year)\b"
_RATE_AFTER = re.compile(
    rf" ?(?:%|per ?cent\b|percentage\b)|(?: \w+)?(?: on average\b|(?: per | an? | ?/ ?){_EACH})"
)
_RATE_BEFORE = re.compile(r"\b(?:(?:average|mean|median)(?: of| is| was|:)|on average,?) [$€£]?$")
# "It fell by 42", "a drop of 42", "42 points lower".
_FALL_BEFORE = re.compile(
    r"\b(?:(?:fell|fallen|dropped|decreased|declined|down|lower|lowered \w+|reduced \w+)(?: by)?"
    r"|(?:fall|drop|decrease|decline|loss) of) [$€£]?$"
)
_FALL_AFTER = re.compile(r"%?(?: percentage)?(?: \w+)? (?:lower|worse)\b")


def stance_on_number(text: str, start: int, end: int) -> Stance:
    before = words_before(text, start)
    if is_denial(before) or is_dismissed(text, end) or _DENIED_AFTER.match(text, end):
        return "denied"
    if _OTHER_BEFORE.search(before) or _OTHER_AFTER.match(text, end):
        return "denied"
    return "aside" if EXCEPTED.search(before) else "affirmed"


def is_working(text: str, end: int) -> bool:
    """Whether the number that ends here counts a step on the way, as in "I read 12 files"."""
    return bool(_WORKING.match(text, end))


def is_bound(text: str, start: int, end: int) -> bool:
    """As in "over 42" and "42 or more"."""
    before = words_before(text, start)
    is_bounded = _BOUND_BEFORE.search(before) and not _EXACT_BEFORE.search(before)
    return bool(is_bounded or _BOUND_AFTER.match(text, end))


def is_rate(text: str, start: int, end: int) -> bool:
    """Whether the number is given as a share, a rate or an average."""
    return bool(_RATE_BEFORE.search(text, 0, start) or _RATE_AFTER.match(text, end))


def is_fall(text: str, start: int, end: int) -> bool:
    """Whether words give the number a minus sign."""
    return bool(_FALL_BEFORE.search(words_before(text, start)) or _FALL_AFTER.match(text, end))
