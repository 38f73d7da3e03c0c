"""Whether an answer as a whole stands by what it mentions, or hedges or withdraws it."""

import re
from collections.abc import Collection

from deskwork.apps.wording.text import END, Span, clause_around, words_before

_MAYBE = (
    r"\b(?:maybe|perhaps|possibly|unless it (?:is|was)"
    r"|it (?:could|might|may)(?: also| well)? (?:be|have been))"
)
ANOTHER_NUMBER = re.compile(
    rf"{_MAYBE} (?:something else|(?:another|a different) (?:number|figure|total|count))"
)
ANOTHER_NAME = re.compile(
    rf"{_MAYBE} (?:some(?:one|body|thing) else|others|(?:another|a different|some other)(?: \w+)?"
    rf"|one of the \w+(?: \w+)?){END}"
)
_OR_AFTER = re.compile(
    r"(?:[,;]? \(?| and/|(?: \w+)?[,;.?]? \(?(?=or (?:\d|it |half|twice|double|maybe|perhaps)))"
    r"or\b[^\w\n]*"
)
_OR_BEFORE = re.compile(r"\bor(?: (?:maybe|perhaps|possibly|else))? \W*$")
_CANNOT_TELL = (
    r"(?:^|[.;!\n] ?|\bbut |\bsorry,? )(?:i (?:am |was |have )?)?(?:no idea|(?:cannot|can't"
    r"|could not|couldn't|do not|don't|unable to) (?:tell|know|say|determine|find|work out))"
)
_NO_ANSWER = re.compile(rf"{_CANNOT_TELL}(?: for (?:sure|certain))?{END}")
_NO_ANSWER_BEFORE = re.compile(
    rf"{_CANNOT_TELL} (?:who|which one|how m\w+|the (?:answer|total|number|figure))\b"
    # "I don't know the total for all depots yet" is a caveat about something else.
    r"(?![^.;\n]{0,40}\b(?:all|every|other|remaining|missing|yet)\b)"
)
# "Please ask Ana or her team" offers no guess.
_REQUEST = re.compile(r"\b(?:please|ask|contact|call|chase|remind|(?:check|follow up) with)\b")
_SENTENCE_START = r"(?:^|[.!\n] ?|\b(?:actually|sorry|no|wait|thoughts?),? |please )"
_THAT = r"(?:that|this)(?: (?:answer|figure|number|count|total|name))?"
TAKEN_BACK = re.compile(
    rf"(?:{_SENTENCE_START}(?:ignore|disregard|scratch)(?: {_THAT}| the above)?"
    r"|\bi (?:was wrong|was mistaken|miscounted|take (?:that|it) back"
    rf"|(?:retract|withdraw|(?:do not|don't) believe) (?:it|{_THAT}))"
    rf"|\b(?:actually|wait),? no|\bno,? wait){END}|\bi no longer stand by\b"
)
_CONCLUSION = re.compile(r"\b(?:(?:final|correct|real) answer|correct total)(?: is|:)\W*")
# These replace what came before, if it is not given again after them.
_OVERRULED = re.compile(
    rf"\b(?:actually|sorry|no|wait),? {_THAT}(?: is|'s)(?: wrong| incorrect|(?: not|n't) right)"
    r"|[.!] correction:|(?:[.;] |\bbut )some(?:one|body|thing) else (?:is missing|\w+ it last)"
    r"|\bthe (?:real|true|actual|correct|right|final) (?:(?:answer|culprit) is"
    r" (?!(?:above|as|at|in|on|now|the (?:one|same|first)|th(?:at|is|erefore)|\w+(?:ed|wn|en))\b)"
    r"|(?:total|number|figure|count) is (?:different|higher|lower|something else) ?(?:\.|$))"
)


def stands_by(text: str, spans: Collection[Span]) -> bool:
    """Whether what is mentioned at these places is the answer: not one guess, and not withdrawn."""
    if not spans or _NO_ANSWER.search(text):
        return False
    spans = [at for at in spans if not _REQUEST.search(clause_around(text, *at)[0])] or spans
    starts = {start for start, _ in spans}
    followed = {found.end() for _, end in spans if (found := _OR_AFTER.match(text, end))}
    preceded = {start for start in starts if _OR_BEFORE.search(words_before(text, start))}
    # They are equal where each "or" only says it again, as in "5, or EUR 5.00".
    return followed == preceded and not (
        _NO_ANSWER_BEFORE.search(text, 0, min(starts)) or is_withdrawn(text, spans)
    )


def conclusion_start(text: str) -> int:
    """Where "the final answer is" last ends, or 0. What came before it is only the working."""
    return max((found.end() for found in _CONCLUSION.finditer(text)), default=0)


def is_withdrawn(text: str, spans: Collection[Span]) -> bool:
    """Whether what follows the last of these places takes it back."""
    last = max(end for _, end in spans)
    return bool(TAKEN_BACK.search(text, last) or _OVERRULED.search(text, last))
