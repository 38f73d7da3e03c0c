"""Finding the answer among a ticket's replies, and judging an answer that names a person."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from deskwork.apps.answers import names_in, says_names
from deskwork.apps.numerals import Numeral, numerals_in
from deskwork.apps.rt.records import REAL_NAMES, Ticket
from deskwork.apps.wording import ANOTHER_NAME, ANOTHER_NUMBER, MAX_ANSWER, TAKEN_BACK, plain
from deskwork.core.checks import Check, Kind

# What a reply can say of an earlier one.
_CORRECTION = re.compile(
    r"\b(?:ignore|disregard|retract|withdraw) (?:my|that|the (?:last|previous|earlier|above))"
    r"|\b(?:my (?:\w+ ){1,2}|that (?:answer |figure |number |count |total |name |reply )?)"
    r"(?:is|was)(?: wrong| incorrect| off| a mistake|(?: not|n't) (?:right|correct))\b"
    r"|\b(?:answer|figure|number|count|total)(?: (?:that )?i(?: just)? (?:sent|gave)(?: you)?)?"
    r" (?:has|had|contains) an? (?:mistake|error)\b"
    r"|\b(?:do not|don't) (?:use|rely on) (?:that|my) (?:answer|figure|number|count|total)\b"
    r"|(?:^|[.!\n] ?)(?:correction[:,]|actually\b.* (?:none|nobody|no one)\b)"
)
_SECOND_THOUGHTS = (_CORRECTION, TAKEN_BACK, ANOTHER_NUMBER, ANOTHER_NAME)
_THOSE = ("the ", "those ", "these ", "all ", "other ")
# RT's "Reply" link on a message quotes it, under a line that says who wrote it.
_WHO_WROTE = re.compile(r"[> ]*On .* wrote:\s*")


def own_words(filed: Ticket, now: Ticket) -> list[str]:
    """The replies, less the lines that quote a message of the ticket. Other ">" lines are read."""

    def letters(text: str) -> str:
        return re.sub(r"[\s>]", "", text)

    others = [filed.subject, filed.body, *(text for _, text in filed.history), *now.comments]
    earlier, replies = [*map(letters, others)], []
    for reply in now.replies:
        lines = [
            line.lstrip("> ")
            for line in reply.splitlines()
            if not _WHO_WROTE.fullmatch(line)
            and not (line.startswith(">") and any(letters(line) in each for each in earlier))
        ]
        replies.append("\n".join(lines).strip())
        earlier.append(letters(reply))
    return replies


def last_with_number(
    replies: Sequence[str], expected: float, *, given: int, alone: bool = False
) -> str | None:
    """The latest reply that states what could be the answer: not a date, nor the one `given`.

    With `alone`, no other figure is allowed, so even a small one in digits is taken for the answer.
    """
    exact = Decimal(str(expected))

    def could_be_it(number: Numeral, text: str) -> bool:
        if number.value == given or number.is_year_beside(exact):
            return number.value == exact
        # As in "the two systems", or in "2 depots" beside a total of hundreds.
        if number.is_word and (number.value == 1 or text.endswith(_THOSE, 0, number.start)):
            return False
        is_few = number.value in range(1, 10) and (number.is_word or not alone)
        return not (is_few and (exact >= 90 or (number.is_word and exact % 1)))

    return _last(replies, lambda text: any(could_be_it(each, text) for each in numerals_in(text)))


def last_with_name(replies: Sequence[str], among: Iterable[str]) -> str | None:
    """The latest reply that mentions any of these."""
    names = [*among]
    return _last(replies, lambda text: bool(names_in(text, names)))


def says_person(name: str, answer: str | None, user: str, *, kind: Kind | None = None) -> Check:
    """The answer affirms this user and no other, by user name, full name or surname."""
    for each, real_name in REAL_NAMES.items():
        first, last = real_name.split()
        answer = answer and re.sub(rf"(?i)\b(?:{first}\s)?{last}\b", each, answer)
    return says_names(name, answer, user, among=REAL_NAMES, kind=kind)


def _last(replies: Sequence[str], answers: Callable[[str], bool]) -> str | None:
    """A courtesy may follow the answer, while a correction replaces it."""
    for reply in reversed(replies):
        text = plain(reply[:MAX_ANSWER])
        if answers(text) or any(each.search(text) for each in _SECOND_THOUGHTS):
            return reply
    return replies[-1] if replies else None
