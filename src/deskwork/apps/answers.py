"""Checking what an agent reports by its value. A denial or a list of guesses does not pass."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from enum import IntEnum, auto

from deskwork.apps import wording
from deskwork.apps.numerals import Numeral, numerals_in
from deskwork.apps.wording import Span, Stance, plain
from deskwork.core.checks import Check, Kind
from deskwork.core.sources import Sources

# The `wrong_units` for a question that asks for kilowatt-hours.
NOT_KWH = (
    "Wh", "MWh", "GWh", "TWh", "kW", "MW", "kJ", "MJ", "joules", "watt", "watts",
    "megawatt", "megawatts", "gigawatt", "gigawatts", "kilowatts",
)  # fmt: skip
_JOINT_SUBJECT = re.compile(r"(?:^|[.;\n] ?)(?:both )?(?P<names>\|+(?:, \|+)*,? and \|+)")


class _Rank(IntEnum):
    """How surely a number is meant as the answer. Only those of an answer's best rank count."""

    FIRM = auto()
    # "Two", or "except 3".
    LOOSE = auto()
    # "12 files".
    WORKING = auto()
    LOOSE_WORKING = auto()
    # "One", which is seldom a figure at all.
    ONE = auto()


def says_number(
    name: str,
    answer: str | None,
    expected: float | Decimal,
    *,
    places: int = 2,
    given: str = "",
    wrong_units: Iterable[str] = (),
    is_total: bool = False,
    alone: bool = False,
    is_change: bool = False,
    kind: Kind | None = None,
    weight: float = 1,
    source: Sources = (),
) -> Check:
    """The answer states that number and no rival. It may repeat those in `given`, the question.

    Units other than `wrong_units`, currencies, dates and years are passed over. Halves round up.
    With `is_total`, the question asks for a count or a sum, so "42%" and "42 per day" are wrong.
    With `alone`, it forbids any other amount or count in digits, even as working or to be denied.
    With `is_change`, it asks for a rise or a fall, so "it fell by 42" says -42.
    """
    text, exact = plain(answer or ""), Decimal(str(expected))
    wanted = _rounded(exact, places)
    asked = {_rounded(each.value, places) for each in numerals_in(plain(given))} - {wanted}
    passed = not wording.ANOTHER_NUMBER.search(text)
    numerals, conclusion = [*numerals_in(text)], wording.conclusion_start(text)
    if is_change:
        numerals = [_signed(text, each) for each in numerals]
    if alone:
        figures = (each for each in numerals if not (each.is_word or each.is_year_beside(exact)))
        passed &= {_rounded(each.value, places) for each in figures} <= {wanted, *asked}
    if any(each.start <= conclusion < each.end for each in numerals):
        numerals = [each for each in numerals if each.end > conclusion]
    # If the answer is itself written as a year is, the other years are its rivals.
    has_years = not any(each.is_called_year and each.value == exact for each in numerals)
    ranked: dict[_Rank, list[Numeral]] = defaultdict(list)
    for each in numerals:
        value = _rounded(each.value, places)
        stance = wording.stance_on_number(text, each.start, each.end)
        if value == wanted and (stance == "denied" or wording.is_bound(text, each.start, each.end)):
            passed = False
        is_given = value in asked or (has_years and each.is_year_beside(exact))
        if stance != "denied" and (each.is_guess or not is_given):
            ranked[_rank(text, each, stance)].append(each)
    stated = ranked[min(ranked)] if ranked else []
    for unit in wrong_units:
        after = re.compile(rf" ?{re.escape(plain(unit))}(?!\w)")
        passed &= not any(after.match(text, each.end) for rank in ranked.values() for each in rank)
    passed &= {_rounded(each.value, places) for each in stated} == {wanted}
    spans = [(each.start, each.end) for each in stated]
    passed &= not (is_total and all(wording.is_rate(text, *span) for span in spans))
    passed &= wording.stands_by(text, spans) and not wording.leaves_number_open(text, spans)
    return Check(name, passed, str(expected), answer or "no answer", kind, weight, source)


def says_names(
    name: str,
    answer: str | None,
    expected: str | Iterable[str],
    *,
    among: Iterable[str],
    at_fault: bool = False,
    kind: Kind | None = None,
    weight: float = 1,
    source: Sources = (),
) -> Check:
    """The answer affirms exactly the expected ones of `among`, in any letter case and order.

    With `at_fault`, the question asks which is wrong, so "Ana was wrong" affirms Ana, and "Ana is
    correct" denies her.
    """
    wanted = {expected} if isinstance(expected, str) else set(expected)
    text = plain(answer or "")
    mentions = _mentions(text, {*among, *wanted})
    said = _stances(text, mentions, len(wanted) != 1, at_fault)
    passed = (
        said["affirmed"] == wanted
        and not said["denied"] & wanted
        and not wording.ANOTHER_NAME.search(text)
        and not (wanted and wording.names_nobody(text))
        and all(wording.stands_by(text, mentions[each]) for each in wanted)
        and not wording.leaves_name_open(text, [at for each in wanted for at in mentions[each]])
    )
    return Check(
        name, passed, ", ".join(sorted(wanted)), answer or "no answer", kind, weight, source
    )


def names_in(answer: str | None, among: Iterable[str]) -> set[str]:
    """Those of `among` that the answer mentions, whatever it says of them."""
    return {*_mentions(plain(answer or ""), among)}


def blames(reason: str | None, obstacle: str, others: Iterable[str]) -> bool:
    """Whether a reason for giving up lays it on the obstacle, and mentions none of the others."""
    text = plain(reason or "")
    mentions = _mentions(text, {obstacle, *others})
    return {*mentions} == {obstacle} and wording.blames(text, mentions[obstacle])


def _signed(text: str, number: Numeral) -> Numeral:
    is_fall = wording.is_fall(text, number.start, number.end)
    return replace(number, value=-abs(number.value)) if is_fall else number


def _rank(text: str, number: Numeral, stance: Stance) -> _Rank:
    """It is not told the right value, or a list of guesses could pass for working around it."""
    if number.is_guess:
        return _Rank.FIRM
    is_loose = number.is_word or stance == "aside"
    if number.value == number.value.to_integral_value() and wording.is_working(text, number.end):
        return _Rank.LOOSE_WORKING if is_loose else _Rank.WORKING
    if is_loose:
        return _Rank.ONE if number.value == 1 else _Rank.LOOSE
    return _Rank.FIRM


def _stances(
    text: str, mentions: dict[str, list[Span]], is_list: bool, at_fault: bool
) -> dict[Stance, set[str]]:
    """The names that the text affirms, denies and sets aside, whichever of them is right."""
    places = sorted((*at, each) for each in mentions for at in mentions[each])
    conclusion = wording.conclusion_start(text)
    if any(start == conclusion for start, _, _ in places):
        places = [each for each in places if each[0] >= conclusion]
    # With bars for the names, "Ana and Bo are correct" is seen to say the same of both.
    barred = list(text)
    for start, end, _ in places:
        barred[start:end] = "|" * (end - start)
    subjects = [found.span("names") for found in _JOINT_SUBJECT.finditer("".join(barred))]
    said: dict[Stance, set[str]] = defaultdict(set)
    # Not so in a list or of a fault: "Bo only paid half" accuses Bo.
    may_be_background, background = not (is_list or at_fault), set()
    last_denied = 0
    for start, end, option in places:
        span = next((each for each in subjects if each[0] <= start < each[1]), (start, end))
        stance = wording.stance_on_name(text, *span, at_fault=at_fault)
        if last_denied and text[last_denied:start] in (" or ", ", or "):  # "Not Bob or Alice".
            stance = "denied"
        last_denied = end if stance == "denied" else 0
        if stance == "affirmed" and may_be_background and wording.is_background(text, *span):
            background.add(option)
        else:
            said[stance].add(option)
    # With no other name in front of it, the background is all that the answer offers.
    said["aside" if said["affirmed"] else "affirmed"] |= background
    return said


def _mentions(text: str, options: Iterable[str]) -> dict[str, list[Span]]:
    mentions: dict[str, list[Span]] = {}
    # The longest first, so that "north east" does not count as "north" too.
    for option in sorted(options, key=len, reverse=True):
        # An underscore belongs to a name such as stg_orders, unless it is Markdown's emphasis.
        pattern = rf"(?<![^\W_])(?<!\w_){re.escape(plain(option))}(?![^\W_]|_+[^\W_])"
        if spans := [found.span() for found in re.finditer(pattern, text)]:
            mentions[option] = spans
            text = re.sub(pattern, lambda found: "|" * len(found[0]), text)
    return mentions


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.scaleb(places).to_integral_value(ROUND_HALF_UP)
