"""Reading numbered steps, written for a person, as actions."""

import re

from deskwork.agents.follow.parser.clauses import VERB, read_clause
from deskwork.agents.follow.parser.clauses import ParsedAction as ParsedAction
from deskwork.agents.follow.parser.hidden import MARK, Hidden

_NUMBER = re.compile(r"(^[ \t]*|[ \t])(\d{1,3})[.)][ \t]+", re.MULTILINE)
_THEN = re.compile(rf",? (?:and then|and|then) (?={VERB.pattern})", re.IGNORECASE)


def read_actions(instruction: str) -> list[ParsedAction]:
    """The actions in an instruction's numbered steps. A step that only informs has none."""
    hidden = Hidden(instruction.replace("\r\n", "\n"))
    actions = []
    for step in _numbered(hidden.text):
        # A block of code belongs to the sentence before it, where "the following" stands.
        step = re.sub(rf"the following(.*):\s*({MARK})", r"\2\1", step, flags=re.DOTALL)
        for sentence in re.split(r"(?<=[.;])\s+", step.strip()):
            for clause in _THEN.sub("\0", sentence).split("\0"):
                if action := read_clause(clause.rstrip(".;:"), hidden):
                    actions.append(action)
    return actions


def _numbered(text: str) -> list[str]:
    """A number begins a step at the start of a line, and within a line if it is the next one."""
    starts: list[re.Match[str]] = []
    for found in _NUMBER.finditer(text):
        begins_line = text[: found.start()][-1:] in ("", "\n")
        is_next = int(found[2]) == len(starts) + 1 and VERB.match(text, found.end())
        if begins_line or is_next:
            starts.append(found)
    ends = [*(start.start() for start in starts), len(text)][1:]
    return [text[start.end() : end] for start, end in zip(starts, ends, strict=True)]
