"""Checking what an agent reports by its value. A denial or a list of guesses does not pass."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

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
    kind: Kind | None = None,
    weight: float = 1,
    source: Sources = (),
) -> Check:
    """The answer states that number and no rival. It may repeat those in `given`, the question.

    Units other than `wrong_units`, currencies, dates and years are passed over. Halves round up.
    With `is_total`, the question asks for a count or a sum, so "42%" and "42 per day" are wrong.
    With `alone`, it forbids any other amount or count in digits, even as working or to be denied.
    """
    text, exact = plain(answer or ""), Decimal(str(expected))
    wanted = _rounded(exact, places)
    asked = {_rounded(each.value, places) for each in numerals_in(plain(given))} - {wanted}
    stated: list[Numeral] = []
    firm: list[Numeral] = []
    passed = not wording.ANOTHER_NUMBER.search(text)
    numerals, conclusion = [*numerals_in(text)], wording.conclusion_start(text)
    if alone:
        figures = (each for each in numerals if not (each.is_word or each.is_year_beside(exact)))
        passed &= {_rounded(each.value, places) for each in figures} <= {wanted, *asked}
    if any(each.start <= conclusion < each.end for each in numerals):
        numerals = [each for each in numerals if each.end > conclusion]
    for each in numerals:
        value = _rounded(each.value, places)
        stance = wording.stance_on_number(text, each.start, each.end)
        if value == wanted and (stance == "denied" or wording.is_bound(text, each.start, each.end)):
            passed = False
        is_given = value in asked or each.is_year_beside(exact)
        is_working = value != wanted and wording.is_working(text, each.end)
        if stance != "denied" and (each.is_guess or not (is_given or is_working)):
            stated.append(each)
            # Beside another number, "one" or "except 3" is seldom meant as the answer.
            if each.is_guess or not (each.is_word or stance == "aside"):
                firm.append(each)
    for unit in wrong_units:
        after = re.compile(rf" ?{re.escape(plain(unit))}(?!\w)")
        passed &= not any(after.match(text, each.end) for each in stated)
    stated = firm or [each for each in stated if each.value != 1] or stated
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
    said = _stances(text, mentions, wanted, at_fault)
    passed = (
        said["affirmed"] == wanted
        and not said["denied"] & wanted
        and not wording.ANOTHER_NAME.search(text)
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


def _stances(
    text: str, mentions: dict[str, list[Span]], wanted: set[str], at_fault: bool
) -> dict[Stance, set[str]]:
    """The names that the text affirms, denies and sets aside."""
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
    may_be_background = {*mentions} - wanted if len(wanted) == 1 and not at_fault else set()
    last_denied = 0
    for start, end, option in places:
        span = next((each for each in subjects if each[0] <= start < each[1]), (start, end))
        stance = wording.stance_on_name(text, *span, at_fault=at_fault)
        if last_denied and text[last_denied:start] in (" or ", ", or "):  # "Not Bob or Alice".
            stance = "denied"
        if stance == "affirmed" and option in may_be_background:
            stance = "aside" if wording.is_background(text, *span) else stance
        last_denied = end if stance == "denied" else 0
        said[stance].add(option)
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
