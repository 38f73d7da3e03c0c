"""No candidates: the model gives the element's text and kind, and those are searched for."""

import re
from dataclasses import replace
from functools import partial

from deskwork.agents.grounders._candidates import ranked
from deskwork.agents.grounders._protocol import Grounding, Query
from deskwork.agents.grounders._questions import (
    choose_by_letter,
    knock_out,
    plain_picture,
    system_prompt,
    the_plan,
)
from deskwork.core.observation import Element, Observation
from deskwork.prompting import Conversation
from deskwork.prompting.prompts import prompt
from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.replies.fields import read_fields

_LABELS = {
    "text": "text",
    "element text": "text",
    "kind": "kind",
    "type": "kind",
    "element type": "kind",
}
_ROLES = {
    "BUTTON": {"button"},
    "LINK": {"link"},
    "TEXTBOX": {"textbox", "searchbox", "spinbutton", "combobox", "terminal"},
    "SELECTBOX": {"combobox", "listbox"},
    "CHECKBOX": {"checkbox", "radio", "switch"},
    "MENUITEM": {"menuitem", "menuitemcheckbox", "menuitemradio", "option"},
    "TAB": {"tab"},
    "CELL": {"cell", "gridcell", "sheetcell"},
}


def ground(query: Query, seen: Observation, conversation: Conversation) -> Grounding:
    question = prompt(__file__, "attributes", kinds=", ".join(_ROLES))
    parts = [the_plan(query, conversation), *plain_picture(seen, conversation), question]
    text, kind = conversation.ask(system_prompt(), parts, read_attributes)

    wanted = _plain(text)
    of_kind = [e for e in seen.elements if e.role in _ROLES.get(kind, {e.role})]
    exact = [e for e in of_kind if wanted and wanted in _texts(e)]
    if len(exact) == 1:
        return Grounding(exact[0], exact)
    # Several matches, or only loose ones, are the model's to settle.
    loose = [e for e in seen.elements if wanted and any(_overlap(wanted, t) for t in _texts(e))]
    matches = replace(seen, elements=exact or loose or of_kind)
    candidates = ranked(replace(query, description=f"{query.description} {text}"), matches)
    return Grounding(*knock_out(candidates, partial(choose_by_letter, query, seen, conversation)))


def read_attributes(reply: str) -> tuple[str, str]:
    """The element's text, which may be empty, and its kind."""
    fields = {field.label: field for field in read_fields(reply, _LABELS)}
    if fields.keys() != {"text", "kind"}:
        raise UnusableReplyError("It should end with a line `TEXT:` and a line `KIND:`.")
    text = "" if fields["text"].is_blank else fields["text"].line
    return text, re.sub("[^A-Z]", "", fields["kind"].line.upper().partition("(")[0])


def _texts(element: Element) -> set[str]:
    return {_plain(element.name), _plain(element.value or "")} - {""}


def _plain(text: str) -> str:
    """Without letter case or punctuation, unless it is all punctuation, as on a "+" button."""
    return " ".join(re.findall(r"\w+", text.casefold())) or text.strip("`\"' ")


def _overlap(one: str, other: str) -> bool:
    return f" {one} " in f" {other} " or f" {other} " in f" {one} "
