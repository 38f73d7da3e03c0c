"""What an answer says of a number or a name that it mentions, by simple rules of English.

The rules read text that `plain` has tidied. They are narrow, since to fail a right answer is worse
than to pass an odd denial of it, which only one who knows the answer can write.
"""

import re
import unicodedata
from collections.abc import Collection
from typing import Literal

MAX_ANSWER = 20_000

Span = tuple[int, int]
# What is `aside` is neither offered as the answer nor ruled out.
Stance = Literal["affirmed", "denied", "aside"]

_NOT = r"(?:\b(?:not|never|cannot|no longer)|n't)"
_END = r" ?(?:[.,;!)\n]|$)"
_NEXT = r" [^\w\n]*\Z"
_ADVERB = r"(?: (?:actually|certainly|definitely|even|exactly|quite|really))?"

_DENIED_BEFORE = re.compile(
    rf"(?:{_NOT}{_ADVERB}(?: (?:have|hold|find|deliver|be|been|called|equal|(?:\w+ )?by|come"
    r"|amount|going|to|a|an|the|user)){0,3}"
    rf"|(?:{_NOT} (?:think|believe|say|confirm|true|(?:tell|know) (?:if|whether))"
    r"|\b(?:i doubt|no way|unlikely|false that))"
    r"(?: (?!(?:and|but|so|why)\b)[\w']+){0,5}"
    r"|\b(?:neither|nor|rather than|instead of|unlike|ruled? out|used to be|differs from"
    r"|nothing to do with|any\w+ (?:but|except|other than))(?: the)?"
    rf"|!=|\N{{NOT EQUAL TO}}){_NEXT}"
)
_SUPPOSING = re.compile(
    rf"\b(?:if|unless|in case)(?: (?:it|that|this|the \w+))?(?: is|'s| was)? ?{_NOT}{_NEXT}"
)
_EXCEPTED = re.compile(
    r"\b(?:except|excluding|other than|(?:apart|aside) from|some\w+ besides"
    r"|(?:all|(?:any|every)\w+|no one|nobody|none) but)"
    rf"(?: (?:for|at|by|from|the|user)){{0,2}}{_NEXT}"
)
_WRONG = r"(?:is|was|would be) (?:wrong|incorrect)\b"
_NOT_RIGHT = rf"(?:is|was|can|does) ?(?:not|n?'t)(?: be| look)? (?:right|correct|it){_END}"
_ANSWERED_NO = re.compile(rf"\? no{_END}| \((?:wrong|incorrect)\)| (?:is|can be) ruled out")

# Numbers.
_NUMBER_DENIED_AFTER = re.compile(
    rf"(?: \w+)?\W{{0,3}} (?:(?:which|but (?:that|this|it)) )?(?:{_WRONG}|{_NOT_RIGHT})"
    rf"|(?: \w+)? (?:is|was)(?: too (?:high|low)|(?: not|n't)(?:{_END}| (?:the|my|what)\b))"
)
# "They add up to 5" and "it was spread over 5" are exact.
_EXACT_BEFORE = re.compile(
    r"\b(?:(?:add|sum|total|round|come|came)\w*(?: \w+)? up to"
    r"|(?:spread|split|scattered|distributed|divided|summed)(?: \w+)? over"
    r"|(?:filed|held|kept|listed|registered|stored) under) \W*$"
)
_BOUND_BEFORE = re.compile(
    r"\b(?:(?:more|less|fewer|greater|higher|lower) than|at (?:the very )?(?:least|most)|up to"
    rf"|over|under|above|below|exceeds|a (?:minimum|maximum) of){_NEXT}|(?<![-=>])[<>≤≥]=? ?$"
)
_BOUND_AFTER = re.compile(
    rf"\+|(?: \w+)?,? (?:or (?:more|less|fewer|higher|lower|so)\b|at (?:least|most){_END}"
    r"|(?:maybe|perhaps|possibly) (?:more|less|fewer)\b|give or take)"
)

# Names.
_SUBJECT = r"(?:'s(?: \w+){1,2}?)?[^\w\s.,;:]{0,3}"
_NEGATED_AFTER = re.compile(
    rf"{_SUBJECT} (?:(?:is|was|are|were|did|does|do|has|have|had|could){_ADVERB}(?: not|n't)"
    r"|never|cannot|can't|won't|(?:has|have|had) (?:no(?= shortfall)|nothing))"
    rf"\b{_ADVERB}(?P<rest>[^.,;:!\n]*)"
)
_THE_ANSWER = re.compile(
    r" ?$|(?: \w+){0,2} (?:it|that|so) ?$"
    r"|(?: have)? (?:the (?:one|answer|most|last|\w+est)|who|right|correct|responsible)\b"
)
_QUALIFIED = re.compile(r"\b(?:directly|only|just|but|without)\b")
_IN_ORDER = re.compile(
    r"\b(?:in full|fully|(?:correct|match|agree|reconcil|balanc)\w*|fine|right)\b"
)
# Not to do one of these is what a question may well ask about.
_DUTY = re.compile(r" (?:pa[iy]|pass|match|deliver|arriv|answer|repl|report|sen[dt]|finish|succe)")
_FAULT = re.compile(
    r"(?: (?:pay|paid|paying|us|fall|come|up|be|been))* (?:short\b|short-?pa|under-?pa|too little"
    r"|owe\b|at fault|to blame|wrong|missing|responsible)|(?: do)? it ?$"
    r"|(?: have| show)?(?: a| any)? (?:shortfall|discrepancy)"
    r"| the (?:one|answer|problem|culprit|cause|reason|\w+ (?:that|who|which))\b"
)
_NOBODY = re.compile(r"\b(?:no |nobody|none|nothing|not |zero)|n't")
_ANY_FAULT = re.compile(
    r"\b(?:short|under-?pa|wrong|incorrect|discrepanc|differ|fail|missing|any(?:one|body))"
)
# What follows this is about the name, and no longer about those from whom it is excepted.
_TAIL_END = re.compile(r"[.;:(\n\N{EM DASH}]| - |\b(?:who|whose|which|with|it|they)\b(?! all)")
_BUT_NOT = re.compile(r"\b(?:but|though|just|only) not \W*$")
# As in "it was not paid by Ana".
_OWED_BEFORE = re.compile(r"(?<!caused)(?<!not) by $")
_NO_FAULT_BEFORE = re.compile(
    rf"\b(?:no (?:shortfall|discrepancy|problem) (?:for|from|at|with)|nobody\b.* including){_NEXT}"
)
_CLAUSE_START = re.compile(r"(?:^|[.,;:!\n])\W*(?:the )?$")
_CLEARED_AFTER = re.compile(
    rf"{_SUBJECT}(?: (?:is|was|has|paid|settled)){{0,2}} (?:in full|fully|correct(?:ly)?|fine"
    r"|ok(?:ay)?|(?:matches|agrees|reconciles|balances)(?: with)?(?: (?:our|the) \w+)?"
    rf"|the (?:right|correct|full) amount|too much|overpaid|owes(?: us)? nothing){_END}"
    r"(?! (?:except|apart|less|minus|but|yet)\b)"
)
_FAULTED_AFTER = re.compile(rf"{_SUBJECT} (?:is|was|are|were) (?:wrong|incorrect)\b")
_RANKED_BEFORE = re.compile(
    r"\b(?:ahead of|followed by|runners?-up|then comes|next (?:is|was|comes|highest))\b"
)
_RANKED_AFTER = re.compile(
    r"(?: \([^)]*\))? (?:is|was|came|comes) (?:second|third|next|(?:close |just )?behind(?! \w))\b"
    r"|(?: \([^)]*\))? (?:is|was|has|had|logged) the (?:second|third|next|lowest|least)\b"
)

# Reasons for giving up, in which "no rate for CHF" and "CHF is not there" both blame CHF.
_EXCUSED_BEFORE = re.compile(
    r"\b(?:(?:it|this|problem|reason|cause|obstacle|missing \w+)(?: is| was|'s)(?: not|n't)"
    rf"(?: \w+ by)?|not because of|nothing to do with|anything but){_NEXT}"
)
_EXCUSED_AFTER = re.compile(
    rf"(?: \w+)? (?:is|was)(?: fine| ok(?:ay)?|(?: not|n't) (?:missing|the (?:problem|reason)))"
    rf"{_END}(?! but (?:not|only)\b)| did(?: not|n't) \w+ it\b"
)
_OR_ANOTHER_AFTER = re.compile(
    r"\W{1,3}(?:or(?: maybe| perhaps| possibly)?|(?:but|though) it (?:could|might|may) be)"
    r" (?:another|some(?:one|body|thing else| other)|one of the \w+)"
    rf"(?: \w+)?(?:{_END}| (?:is|was|has|did|\w+ed)\b)"
)

# The answer as a whole.
_MAYBE = (
    r"\b(?:maybe|perhaps|possibly|unless it (?:is|was)"
    r"|it (?:could|might|may)(?: also| well)? (?:be|have been))"
)
ANOTHER_NUMBER = re.compile(
    rf"{_MAYBE} (?:something else|(?:another|a different) (?:number|figure|total|count))"
)
ANOTHER_NAME = re.compile(
    rf"{_MAYBE} (?:some(?:one|body|thing) else|others|(?:another|a different|some other)(?: \w+)?"
    rf"|one of the \w+(?: \w+)?){_END}"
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
_NO_ANSWER = re.compile(rf"{_CANNOT_TELL}(?: for (?:sure|certain))?{_END}")
_NO_ANSWER_BEFORE = re.compile(
    rf"{_CANNOT_TELL} (?:who|which one|how m\w+|the (?:answer|total|number|figure))\b"
)
TAKEN_BACK = re.compile(
    r"(?:(?:^|[.!\n] ?|\b(?:actually|sorry|no),? |please )(?:ignore|disregard|scratch)"
    r"(?: that| this| the above)?|\bi (?:was wrong|was mistaken|miscounted|take (?:that|it) back))"
    rf"{_END}|\bi no longer stand by\b"
)

_MARKUP = re.compile(
    r"</?[A-Za-z][\w-]*>|^ *> |~~[^~\n]+~~|(?<=\d)\*(?=\d)|(?P<unseen>[*`]|\\(?=_))", re.MULTILINE
)
_SIGNS = str.maketrans("\N{RIGHT SINGLE QUOTATION MARK}\N{MINUS SIGN}\N{HYPHEN}", "'--")
_UNSEEN = re.compile("[\u0300-\u0337\u00ad\u200b-\u200f\u2060\ufeff]")


def plain(text: str) -> str:
    """In lower case, with no markup or accents. One too long to read through states nothing."""
    text = unicodedata.normalize("NFKD", text if len(text) <= MAX_ANSWER else "")
    text = unicodedata.normalize("NFC", _UNSEEN.sub("", text)).translate(_SIGNS)
    text = _MARKUP.sub(lambda found: "" if found["unseen"] else " ", text.replace("{,}", ","))
    return re.sub(r"[^\S\n]+", " ", re.sub(r"\s*\n\s*", " \n", text.casefold().strip()))


def stance_on_number(text: str, start: int, end: int) -> Stance:
    before = _before(text, start)
    if _is_denial(before) or _NUMBER_DENIED_AFTER.match(text, end) or _ANSWERED_NO.match(text, end):
        return "denied"
    return "aside" if _EXCEPTED.search(before) else "affirmed"


def is_bound(text: str, start: int, end: int) -> bool:
    """As in "over 42" and "42 or more"."""
    before = _before(text, start)
    is_bounded = _BOUND_BEFORE.search(before) and not _EXACT_BEFORE.search(before)
    return bool(is_bounded or _BOUND_AFTER.match(text, end))


def stance_on_name(text: str, start: int, end: int, *, at_fault: bool) -> Stance:
    before = _before(text, start)
    head, tail = re.split(r"[.;\n]", before)[-1], _TAIL_END.split(text[end : end + 80])[0]
    if _EXCEPTED.search(before):
        # "Nobody except Ana" affirms her, and so does "all are correct except Ana" of a fault.
        clause = f"{head} {tail}" if at_fault else head
        if _NOBODY.search(clause):
            return _denied_if(
                at_fault and _IN_ORDER.search(clause) and not _ANY_FAULT.search(clause)
            )
        return _denied_if(not at_fault or _ANY_FAULT.search(clause))
    if at_fault and _BUT_NOT.search(head) and _IN_ORDER.search(head):
        return _denied_if(_NOBODY.search(_BUT_NOT.sub("", head)))
    is_blamed = at_fault and _OWED_BEFORE.search(before)
    if (_is_denial(before) and not is_blamed) or _ANSWERED_NO.match(text, end):
        return "denied"
    negated = _NEGATED_AFTER.match(text, end)
    if at_fault:
        if negated and not negated["rest"].strip():  # "The others match. Ana does not."
            return _denied_if(not _IN_ORDER.search(before))
        return _denied_if(
            (negated and _FAULT.match(negated["rest"]))
            or _NO_FAULT_BEFORE.search(head)
            or (_CLAUSE_START.search(before) and _CLEARED_AFTER.match(text, end))
        )
    if negated and not (_QUALIFIED.search(negated["rest"]) or _DUTY.match(negated["rest"])):
        return "denied" if _THE_ANSWER.match(negated["rest"]) else "aside"
    if (_RANKED_BEFORE.search(head) and not _NOBODY.search(head)) or _RANKED_AFTER.match(text, end):
        return "aside"
    return _denied_if(_FAULTED_AFTER.match(text, end))


def blames(text: str, spans: Collection[Span]) -> bool:
    """Whether a reason for giving up lays it on what is mentioned at these places."""
    is_guess = any(_OR_ANOTHER_AFTER.match(text, end) for _, end in spans)
    return not is_guess and not all(
        _EXCUSED_BEFORE.search(_before(text, start)) or _EXCUSED_AFTER.match(text, end)
        for start, end in spans
    )


def stands_by(text: str, spans: Collection[Span]) -> bool:
    """Whether what is mentioned at these places is the answer: not one guess, and not withdrawn."""
    if not spans or _NO_ANSWER.search(text):
        return False
    starts = {start for start, _ in spans}
    followed = {found.end() for _, end in spans if (found := _OR_AFTER.match(text, end))}
    preceded = {start for start in starts if _OR_BEFORE.search(_before(text, start))}
    # They are equal where each "or" only says it again, as in "5, or EUR 5.00".
    return followed == preceded and not (
        _NO_ANSWER_BEFORE.search(text, 0, min(starts)) or TAKEN_BACK.search(text, max(starts))
    )


def _is_denial(before: str) -> bool:
    """ "If it is not 40, it is 42" rules nothing out."""
    return bool(_DENIED_BEFORE.search(before) and not _SUPPOSING.search(before))


def _before(text: str, start: int) -> str:
    return text[max(start - 80, 0) : start]


def _denied_if(condition: object) -> Stance:
    return "denied" if condition else "affirmed"
