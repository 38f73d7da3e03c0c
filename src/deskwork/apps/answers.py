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


def says_number(
    name: str,
    answer: str | None,
    expected: float | Decimal,
    *,
    places: int = 2,
    given: str = "",
    wrong_units: Iterable[str] = (),
    kind: Kind | None = None,
    weight: float = 1,
    source: Sources = (),
) -> Check:
    """The answer states that number and no rival. It may repeat those in `given`, the question.

    Units other than `wrong_units`, currencies, dates and years are passed over. Halves round up.
    """
    text, exact = plain(answer or ""), Decimal(str(expected))
    wanted = _rounded(exact, places)
    asked = {_rounded(each.value, places) for each in numerals_in(plain(given))} - {wanted}
    stated: list[Numeral] = []
    firm: list[Numeral] = []
    passed = not wording.ANOTHER_NUMBER.search(text)
    for each in numerals_in(text):
        value = _rounded(each.value, places)
        stance = wording.stance_on_number(text, each.start, each.end)
        if value == wanted and (stance == "denied" or wording.is_bound(text, each.start, each.end)):
            passed = False
        is_given = value in asked or each.is_year_beside(exact)
        if stance != "denied" and (each.is_guess or not is_given):
            stated.append(each)
            # Beside another number, "one" or "except 3" is seldom meant as the answer.
            if each.is_guess or not (each.is_word or stance == "aside"):
                firm.append(each)
    for unit in wrong_units:
        after = re.compile(rf" ?{re.escape(plain(unit))}\b")
        passed &= not any(after.match(text, each.end) for each in stated)
    stated = firm or [each for each in stated if each.value != 1] or stated
    passed &= {_rounded(each.value, places) for each in stated} == {wanted}
    passed &= wording.stands_by(text, [(each.start, each.end) for each in stated])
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
    said: dict[Stance, set[str]] = defaultdict(set)
    last_denied = 0
    for start, end, option in sorted((*at, each) for each in mentions for at in mentions[each]):
        stance = wording.stance_on_name(text, start, end, at_fault=at_fault)
        if last_denied and text[last_denied:start] in (" or ", ", or "):  # "Not Bob or Alice".
            stance = "denied"
        last_denied = end if stance == "denied" else 0
        said[stance].add(option)
    passed = (
        said["affirmed"] == wanted
        and not said["denied"] & wanted
        and not wording.ANOTHER_NAME.search(text)
        and all(wording.stands_by(text, mentions[each]) for each in wanted)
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
