"""What an answer says of a name that it mentions."""

import re

from deskwork.apps.wording.denials import EXCEPTED, is_denial, is_dismissed
from deskwork.apps.wording.text import ADVERB, END, NEXT, Stance, clause_around, words_before

_SUBJECT = r"(?:'s(?: \w+){1,2}?)?[^\w\s.,;:]{0,3}"
_NEGATED_AFTER = re.compile(
    rf"{_SUBJECT} (?:(?:is|was|are|were|did|does|do|has|have|had|could){ADVERB}(?: not|n't)"
    r"|never|cannot|can't|won't|(?:has|have|had) (?:no(?= shortfall)|nothing))"
    rf"\b{ADVERB}(?P<rest>[^.,;:!\n]*)"
)
_THE_ANSWER = re.compile(
    r" ?$|(?: \w+){0,2} (?:it|that|so) ?$"
    r"|(?: have)? (?:the (?:one|answer|most|last|\w+est)|who|right|correct|responsible)\b"
)
_QUALIFIED = re.compile(r"\b(?:directly|only|just|but|without)\b")
# Not to do one of these is what a question may well ask about.
_DUTY = re.compile(r" (?:pa[iy]|pass|match|deliver|arriv|answer|repl|report|sen[dt]|finish|succe)")
_NOBODY = re.compile(r"\b(?:no |nobody|none|nothing|not |zero)|n't")
_FAULTED_AFTER = re.compile(rf"{_SUBJECT} (?:is|was|are|were) (?:wrong|incorrect)\b")
_RANKED_BEFORE = re.compile(
    r"\b(?:ahead of|followed by|runners?-up|then comes|next (?:is|was|comes|highest))\b"
)
_RANKED_AFTER = re.compile(
    r"(?: \([^)]*\))? (?:is|was|came|comes) (?:second|third|next|(?:close |just )?behind(?! \w))\b"
    r"|(?: \([^)]*\))? (?:is|was|has|had|logged) the (?:second|third|next|lowest|least)\b"
)
_ELSEWHERE_AFTER = re.compile(r" \w+ed (?:another|a different) \w+ ?(?:\.|$)")
_BACKGROUND = re.compile(
    r" (?:(?:only|merely) \w+ed|un\w+ed|resumed|(?:had )?\w+ed(?: it)? (?:earlier|previously))\b"
    r"(?<! paused)(?!.*\b(?:last|again|most|highest|paused)\b)"
)

# Where the question is who is at fault.
_IN_ORDER = re.compile(
    r"\b(?:in full|fully|(?:correct|match|agree|reconcil|balanc)\w*|fine|right)\b"
)
_FAULT = re.compile(
    r"(?: (?:pay|paid|paying|us|fall|come|up|be|been))* (?:short\b|short-?pa|under-?pa|too little"
    r"|owe\b|at fault|to blame|wrong|missing|responsible)|(?: do)? it ?$"
    r"|(?: have| show)?(?: a| any)? (?:shortfall|discrepancy)"
    r"| the (?:one|answer|problem|culprit|cause|reason|\w+ (?:that|who|which))\b"
)
_ANY_FAULT = re.compile(
    r"\b(?:short|under-?pa|wrong|incorrect|discrepanc|differ|fail|missing|any(?:one|body))"
)
# What follows this is about the name, and no longer about those from whom it is excepted.
_TAIL_END = re.compile(r"[.;:(\n\N{EM DASH}]| - |\b(?:who|whose|which|with|it|they)\b(?! all)")
_BUT_NOT = re.compile(r"\b(?:but|though|just|only) not \W*$")
# As in "it was not paid by Ana".
_OWED_BEFORE = re.compile(r"(?<!caused)(?<!not) by $")
_NO_FAULT_BEFORE = re.compile(
    rf"\b(?:no (?:shortfall|discrepancy|problem) (?:for|from|at|with)|nobody\b.* including){NEXT}"
)
_CLAUSE_START = re.compile(r"(?:^|[.,;:!\n]|\b(?:while|whereas))\W*(?:and |the )?$")
_SUM = r"(?:eur ?|[$€£])?(?>[\d,.]*\d)(?: eur(?:os?)?)?"
_CLEARED_AFTER = re.compile(
    rf"{_SUBJECT}(?: (?:is|are|was|were|has|have|both|all|paid|settled)){{0,2}}"
    r" (?:in full|fully|correct(?:ly)?|fine|ok(?:ay)?"
    r"|(?:match(?:es)?|agrees?|reconciles?|balances?)(?: with)?(?: (?:our|the) \w+)?"
    rf"|the (?:right|correct|full) amount|owes(?: us)? nothing"
    rf"|(?:over-?paid|(?:us )?too much)(?: us)?(?: by {_SUM})?){END}"
    r"(?! (?:except|apart|less|minus)\b| (?:but|yet)\b"
    r"(?! (?!it )\w+ (?:does|did|is)(?: not|n't)))"
)
# A whole clause, since "nobody paid short in May" and "..., except Ana" leave room for a name.
_WAS_NOBODY = re.compile(
    r"(?:^|[.!\n] ?)(?:nobody|no one|none(?: of them)?|no provider)(?: has| is| was)?"
    r" (?:paid(?: us)? short|underpaid(?: us)?|at fault|to blame|did it|paused it)"
    r" ?(?:[.:;!\n\N{EM DASH}]|- |$)(?! ?(?:except|but|apart|other than|besides)\b)"
)


def stance_on_name(text: str, start: int, end: int, *, at_fault: bool) -> Stance:
    before = words_before(text, start)
    return _stance_on_fault(text, before, end) if at_fault else _stance(text, before, end)


def is_background(text: str, start: int, end: int) -> bool:
    """As in "Bo only looked at it" and "Bo paused it earlier", which offer no rival."""
    return bool(_BACKGROUND.match(clause_around(text, start, end)[1]))


def names_nobody(text: str) -> bool:
    """As in "Nobody paid short: the gap at Ana is just its fees"."""
    return bool(_WAS_NOBODY.search(text))


def _stance(text: str, before: str, end: int) -> Stance:
    head = _last_sentence(before)
    if EXCEPTED.search(before):  # "Nobody except Ana" affirms her.
        return _denied_if(not _NOBODY.search(head))
    if is_denial(before) or is_dismissed(text, end):
        return "denied"
    negated = _NEGATED_AFTER.match(text, end)
    if negated and not (_QUALIFIED.search(negated["rest"]) or _DUTY.match(negated["rest"])):
        return "denied" if _THE_ANSWER.match(negated["rest"]) else "aside"
    is_ranked = _RANKED_BEFORE.search(head) and not _NOBODY.search(head)
    if is_ranked or _RANKED_AFTER.match(text, end) or _ELSEWHERE_AFTER.match(text, end):
        return "aside"
    return _denied_if(_FAULTED_AFTER.match(text, end))


def _stance_on_fault(text: str, before: str, end: int) -> Stance:
    head = _last_sentence(before)
    if EXCEPTED.search(before):  # "All are correct except Ana" affirms her.
        others = f"{head} {_TAIL_END.split(text[end : end + 80])[0]}"
        if _NOBODY.search(others):
            return _denied_if(_IN_ORDER.search(others) and not _ANY_FAULT.search(others))
        return _denied_if(_ANY_FAULT.search(others))
    if _BUT_NOT.search(head) and _IN_ORDER.search(head):  # "All match, but not Ana".
        return _denied_if(_NOBODY.search(_BUT_NOT.sub("", head)))
    if (is_denial(before) and not _OWED_BEFORE.search(before)) or is_dismissed(text, end):
        return "denied"
    negated = _NEGATED_AFTER.match(text, end)
    if negated and not negated["rest"].strip():  # "The others match. Ana does not."
        return _denied_if(not _IN_ORDER.search(before))
    return _denied_if(
        (negated and _FAULT.match(negated["rest"]))
        or _NO_FAULT_BEFORE.search(head)
        or (_CLAUSE_START.search(before) and _CLEARED_AFTER.match(text, end))
    )


def _last_sentence(before: str) -> str:
    return re.split(r"[.;\n]", before)[-1]


def _denied_if(condition: object) -> Stance:
    return "denied" if condition else "affirmed"
