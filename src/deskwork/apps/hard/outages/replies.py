"""Reading the two lines of a reply."""

import re
from collections.abc import Sequence

# In brackets, or some words after a stop or a dash. One that adds to the answer is no remark.
_ADDS = r"(?!\W*(?:\+|(?:or|and|also|plus|maybe|perhaps|possibly)\b))"
_REMARK = re.compile(
    rf"(?<=\w) \({_ADDS}.*?\)|(?:[.;]| [-\N{{EN DASH}}\N{{EM DASH}}]+) {_ADDS}[a-z']+ [a-z].*"
)
_TRAIT, _DAY = r"(?<![a-z])(?!and\b|example\b)[a-z]+", r"\d{4}-\d\d-\d\d"


def cause_in(replies: Sequence[str]) -> list[str]:
    return _parts(replies, "cause", _TRAIT)


def days_in(replies: Sequence[str]) -> list[str]:
    return _parts(replies, "days", _DAY, least=2)


def _parts(replies: Sequence[str], label: str, part: str, least: int = 1) -> list[str]:
    """Those of the last line with that label, since it may be a correction."""
    text = "\n".join(replies).lower()
    lines = re.findall(rf"(?m)(\bor[:,]?\s*)?^\W*{label}\**:(.*)", text)
    if not lines:
        return []
    is_rival, line = lines[-1]
    if is_rival:
        return ["one of several answers"]
    found = re.findall(part, _REMARK.sub("", line))
    return sorted(found if len(found) >= least else re.findall(part, line))
