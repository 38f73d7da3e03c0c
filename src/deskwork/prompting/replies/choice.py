"""Reading which option of a multiple-choice question a reply picks."""

import re
from collections.abc import Collection

from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.replies.fields import read_fields

_LABELS = dict.fromkeys(
    ("element", "choice", "answer", "final answer", "label", "option"), "element"
)
_LEAD = r"[\W_]*(?:(?:option|choice|label|element|number|mark)\b[\W_]*)?"
_NONE = re.compile(rf"{_LEAD}(none|n/?a|no match\w*)\b", re.IGNORECASE)
# A label stands alone or before its option's text. "A button at the top" is not the choice A.
_LABEL = re.compile(
    rf"""{_LEAD}([a-z]{{1,2}}|[0-9]+)(?:$|[.):\]*`"',]|\s+[-—(]|\s+[\w-]+ ")""", re.IGNORECASE
)
_UNLIKE_A_WORD = re.compile(r"([B-HJ-Z]|[0-9]+)\b")
_SEVERAL = re.compile(rf"{_LEAD}\w{{1,3}}(, ?| or | and )([A-Z]{{1,2}}|[0-9]+)\b")
_IN_PROSE = re.compile(r"(?i:answer|choice|option|label)(?: is)?[\s:*(\[]+([A-Z]{1,2}|[0-9]+)\b")


def read_choice(text: str, labels: Collection[str]) -> str | None:
    """The label that a reply picks, or None for none of them."""
    fields = [field for field in read_fields(text, _LABELS) if field.line]
    answer = fields[-1].line if fields else text.rpartition("\n")[2]
    if _NONE.match(answer):
        return None
    found = _LABEL.match(answer) or (_UNLIKE_A_WORD.match(answer) if fields else None)
    named = {found[1]} if found else set(_IN_PROSE.findall(answer))
    if len(named) != 1 or _SEVERAL.match(answer):
        raise UnusableReplyError("It should end with a line `ELEMENT:` that gives one label.")
    if (label := named.pop().upper()) not in labels:
        raise UnusableReplyError(f"{label[:20]} is not one of the labels on offer.")
    return label
