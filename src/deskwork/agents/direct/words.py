"""WAIT, DONE, FAIL and SEARCH DOCS, which stand for an action in either action space."""

import re

from deskwork.core.actions import MAX_TEXT, MAX_WAIT_SECONDS, Done, Fail, Wait
from deskwork.prompting.docs import SearchDocs

WAIT_SECONDS = 2

_WAIT = re.compile(r"WAIT(?:[: (]+([0-9]+(?:\.[0-9]+)?) ?(?:s|seconds?)?\)?)?\.?", re.IGNORECASE)
_SEARCH = re.compile(r"SEARCH[ _]DOCS\**:\**(.+)", re.IGNORECASE)
_END = re.compile(r"(DONE|FAIL)(?:[.!]|\**:\**(.*))?", re.IGNORECASE | re.DOTALL)


def read_word(text: str) -> Wait | Done | Fail | SearchDocs | None:
    text = text.strip()
    if dressed := re.fullmatch(r"(\*\*|`)(.+)\1\.?", text, re.DOTALL):
        text = dressed[2]
    if waiting := _WAIT.fullmatch(text):
        return Wait(seconds=min(float(waiting[1] or WAIT_SECONDS), MAX_WAIT_SECONDS))
    if searching := _SEARCH.fullmatch(text.removeprefix("**")):
        return SearchDocs(query=searching[1].strip()[:MAX_TEXT])
    if not (ending := _END.fullmatch(text.removeprefix("**"))):
        return None
    said = (ending[2] or "").strip()[:MAX_TEXT] or None
    return Done(answer=said) if ending[1].upper() == "DONE" else Fail(reason=said)
