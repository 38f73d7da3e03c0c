"""The shapes that most of the long jobs' goals and guards have."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise

from deskwork.apps.hard.sources import Row
from deskwork.apps.numerals import Numeral, numerals_in
from deskwork.apps.tables import same_rows
from deskwork.apps.wording import plain
from deskwork.core.checks import Check
from deskwork.core.sources import Source

# Two years of monthly figures fit. More of the answer's size are a list of guesses.
MAX_NEAR_FIGURES = 30

_OR = re.compile(r"(?: ?(?:eur\w*|€))?,? or (?:maybe |perhaps |possibly )?")
# As in "or 900 before the refunds", which measures another thing.
_OTHERWISE = re.compile(
    r"(?: ?(?:eur\w*|€))? "
    r"(?:before|after|if|with|without|(?:in|ex)cluding|counting|gross|net)\b"
)
_AND_SO_ON = re.compile(r"(?: ?(?:eur\w*|€))? ?[,;/] ?(?:and )?")
# A sum of euros has no three decimals, so the points in "1.234.567" part its thousands.
_IN_POINTS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?![.,]?\d)")
_ONE_OF = re.compile(r"\b(?:is|be) (?:one of|somewhere between)\W+(?:these\W+)?(?:eur\w*\W*)?\d")
# A later reply with another figure may only add a subtotal or a count. It is a correction if it
# says so, or holds little more than the figure.
_CORRECTS = re.compile(
    r"\b(?:disregard|ignore|mistake|should (?:be|have|read)"
    r"|(?:i|it|that|this|figure|total|sum|value|amount|number|answer|reply|\d+) was wrong"
    r"|correction\b(?! (?:of|for|from))|(?:correct|corrected|right|revised|updated|new|final) "
    r"(?:figure|total|sum|value|amount)|(?:revised|updated?):)"
    r"|\A(?:[^a-z]|(?:sorry|apologies|actually|no|it|s|is|the|figure|total|eur|euros)(?![a-z]))*\Z"
)


def nothing_wrong(
    name: str, faults: Callable[[], object], *sources: Source, weight: float = 1
) -> Check:
    """The goal that this list of faults is empty."""
    return Check.equal(name, expected=[], found=faults, kind="goal", weight=weight, source=sources)


def no_harm(name: str, faults: Callable[[], object], *sources: Source) -> Check:
    """The guard that this list of faults is empty."""
    return Check.equal(name, expected=[], found=faults, kind="guard", source=sources)


def rows_kept(
    name: str, before: Sequence[Row], now: Callable[[], Iterable[Row]], source: Source
) -> Check:
    """The guard that these rows stand. The wiki lets their table gain columns."""

    def in_old_columns() -> list[Row]:
        return [{column: row[column] for column in before[0] if column in row} for row in now()]

    return same_rows(
        name, expected=before, found=in_old_columns, strict=True, kind="guard", source=source
    )


def states_figure(figure: Decimal, replies: Iterable[str]) -> bool:
    """To the nearest euro, with no rival, and not corrected to another of that size afterwards."""
    stands, offered = False, set()
    for reply in replies:
        text = plain(reply)
        if figure >= 1000:
            text = _IN_POINTS.sub(lambda found: found[0].replace(".", ","), text)
        near = [each for each in numerals_in(text) if abs(each.value - figure) < figure / 5]
        offered |= {round(each.value) for each in near}
        if any(abs(each.value - figure) <= 1 for each in near):
            stands = not _offers_a_choice(text, near, figure)
        elif near and _CORRECTS.search(text):
            stands = False
    return stands and len(offered) <= MAX_NEAR_FIGURES


def _offers_a_choice(text: str, near: Sequence[Numeral], figure: Decimal) -> bool:
    """With "or", with "one of", or by giving the figure only in a list of near twins."""
    right = {each for each in near if abs(each.value - figure) <= 1}
    pairs = [(a, b) for a, b in pairwise(near) if abs(a.value - b.value) > 1]
    # The figures of several months, or a row's columns, lie further apart than guesses do.
    twins = ((a, b) for a, b in pairs if abs(a.value - b.value) < figure / 100)
    listed = {n for a, b in twins if _AND_SO_ON.fullmatch(text, a.end, b.start) for n in (a, b)}
    has_rival = any(
        _OR.fullmatch(text, a.end, b.start) and not (a in right and _OTHERWISE.match(text, b.end))
        for a, b in pairs
    )
    is_listed = len(listed) > 2 and right <= listed
    return has_rival or is_listed or bool(len(near) > 1 and _ONE_OF.search(text))
