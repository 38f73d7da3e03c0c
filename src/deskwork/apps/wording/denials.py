"""Ways to rule out a number and a name alike."""

import re

from deskwork.apps.wording.text import ADVERB, END, NEXT, NOT

# "It cannot be 42".
_NEGATED = (
    rf"{NOT}{ADVERB}(?: (?:have|hold|find|deliver|use|fail (?:for|on)|be|been|called|equal"
    r"|(?:\w+ )?by|come|amount|going|to|a|an|the|user)){0,3}"
)
# A disbelief reaches over the clause that follows it: "There is no sign that it was Ana".
_DISBELIEVED = (
    rf"(?:{NOT} (?:think|believe|say|confirm|true|the case|(?:tell|know) (?:if|whether))"
    r"|\b(?:i doubt|no way|unlikely|(?:false|untrue|no (?:evidence|sign|proof)) that"
    r"|(?:wrong|a mistake) to (?:say|think|claim|blame)))"
    r"(?: (?!(?:and|but|so|why|other|except|besides)\b)[\w']+){0,5}"
)
# "Rather than 42".
_CONTRASTED = (
    r"\b(?:neither|nor|rather than|instead of|unlike|ruled? out|used to be|differs from"
    r"|nowhere near|nothing to do with|any\w+ (?:but|except|other than)|something other than)"
    r"(?: the)?|!=|\N{NOT EQUAL TO}"
)
_DENIED_BEFORE = re.compile(rf"(?:{_NEGATED}|{_DISBELIEVED}|{_CONTRASTED}){NEXT}")
_SUPPOSING = re.compile(
    rf"\b(?:if|unless|in case)(?: (?:it|that|this|the \w+))?(?: is|'s| was)? ?{NOT}{NEXT}"
)
EXCEPTED = re.compile(
    r"\b(?:except|excluding|other than|(?:apart|aside) from|some\w+ besides"
    r"|(?:all|(?:any|every)\w+|no one|nobody|none) but)"
    rf"(?: (?:for|at|by|from|the|user)){{0,2}}{NEXT}"
)
_DISMISSED_AFTER = re.compile(
    rf"\? (?:no|i don't think so|i doubt it){END}| \((?:wrong|incorrect)\)"
    r"| (?:is|are|was|were|can be)(?: (?:only|just|merely|an?))*"
    r" (?:ruled out|placeholder|made.up|red herring|example(?! of an? )"
    rf"|(?:innocent|unrelated|irrelevant|unaffected|independent of it)(?={END}))\b"
)


def is_denial(before: str) -> bool:
    """ "If it is not 40, it is 42" rules nothing out."""
    return bool(_DENIED_BEFORE.search(before) and not _SUPPOSING.search(before))


def is_dismissed(text: str, end: int) -> bool:
    """As in "42? No." and "Ana is only an example"."""
    return bool(_DISMISSED_AFTER.match(text, end))
