"""Reading the first stage's reply: one action, with its targets still in words."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from deskwork.agents.grounders import Query
from deskwork.agents.seeact.verbs import SYNONYMS, VERBS, Verb
from deskwork.core.actions import Action, parse_action
from deskwork.core.errors import ActionError
from deskwork.prompting import one_line
from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.replies.fields import Field, read_fields

_LABELS = {
    "action": "action",
    "operation": "action",
    "target": "target",
    "element": "target",
    "target element": "target",
    "destination": "destination",
    "value": "value",
}
# The longest first, so that TYPE AND ENTER is not taken for TYPE.
_SPELLINGS = {
    re.compile(rf"[\W_]*{name.replace(' ', '[ _+-]*')}(?![a-z0-9])", re.IGNORECASE): name
    for name in sorted([*VERBS, *SYNONYMS], key=len, reverse=True)
}
_ON_ONE_LINE = re.compile(r"^[^\w\n]*ACTION\**:.*?(?:VALUE\**:|$)", re.MULTILINE)
_NEXT_LABEL = re.compile(r"[,;|]? (?=\**(?:TARGET|ELEMENT|DESTINATION|VALUE)\**:)")
_WHOLE_SCREEN = re.compile(r"(the )?(whole |main |current )?(page|screen|window)\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    verb: str
    # What to act on, and for a drag, where to drop it.
    targets: tuple[str, ...] = ()
    value: str | None = None
    reasoning: str = ""

    @property
    def summary(self) -> str:
        value = "" if self.value is None else f" `{one_line(self.value, 300)}`"
        joint = " in" if value and self.targets else ""
        return f"{self.verb}{value}{joint} {' to '.join(self.targets)}".strip()

    def queries(self) -> list[Query]:
        roles = VERBS[self.verb].roles
        return [Query(target, self.summary, self.reasoning, roles) for target in self.targets]

    def action(self, aims: Sequence[dict[str, Any]], screen: tuple[int, int]) -> Action:
        """The environment's action, given `element`, or `x` and `y`, for each target."""
        verb = VERBS[self.verb]
        fields = verb.action | ({} if self.value is None else verb.fill(self.value))
        for axis, length in zip(("dx", "dy"), screen, strict=True):
            if axis in fields:
                fields[axis] = round(fields[axis] * length)
        if len(aims) == 2:
            return parse_action(fields | {"source": aims[0], "target": aims[1]})
        return parse_action(fields | (aims[0] if aims else {}))


class _VerbLine(NamedTuple):
    name: str
    # What follows the verb, as in "PRESS ENTER" or "CLICK the Save button".
    rest: str
    # Prose may have a line such as "Action: click on Save" before the one that is meant.
    is_prose: bool


def read_plan(text: str, abilities: Collection[str]) -> Plan:
    spread = _ON_ONE_LINE.sub(lambda line: _NEXT_LABEL.sub("\n", line[0]), text, count=1)
    fields = read_fields(spread, _LABELS)
    name, rest, _ = _the_verb(fields)
    verb, given = VERBS[name], {field.label: field for field in fields}
    if (verb.ability or verb.action["type"]) not in abilities:
        raise UnusableReplyError(f"{name} is not possible here.")
    label = "target" if verb.value == "no" else "value"
    if rest and verb.reading != "exact" and not _line(given, label):
        given[label] = Field(label, [rest])
    plan = Plan(name, _targets(name, given), _value(name, given.get("value")), text)
    try:
        plan.action([{"element": 0} for _ in plan.targets], (0, 0))
    except ActionError as error:
        raise UnusableReplyError(str(error)) from None
    return plan


def _the_verb(fields: list[Field]) -> _VerbLine:
    value = _line({field.label: field for field in fields}, "value").strip("`")
    verbs = {
        place: verb
        for place, field in enumerate(fields)
        if field.label == "action"
        # The second form reads SCROLL with the value "down".
        and (verb := _read_verb(field.line) or _read_verb(f"{field.line} {value}"))
    }
    if not verbs:
        raise UnusableReplyError("It has no line `ACTION:` that names one of the listed actions.")
    meant = [place for place, verb in verbs.items() if not verb.is_prose] or [max(verbs)]
    versions = {(each.label, each.whole) for each in fields[meant[0] :] if each.label == "value"}
    versions |= {(each.label, each.line) for each in fields[meant[0] :] if each.label == "target"}
    if len({verbs[place] for place in meant}) > 1 or len(versions) > len(dict(versions)):
        raise UnusableReplyError("It gives several actions or repeats a label. Give one action.")
    return verbs[meant[0]]


def _read_verb(line: str) -> _VerbLine | None:
    for pattern, name in _SPELLINGS.items():
        if found := pattern.match(line):
            rest = re.sub(r"\(.*\)$", "", line[found.end() :]).strip(":`.* ")
            rest = rest if re.search(r"[^\W_]", rest) else ""
            return _VerbLine(SYNONYMS.get(name, name), rest, bool(rest) and not found[0].isupper())
    return None


def _line(given: dict[str, Field], label: str) -> str:
    return "" if label not in given or given[label].is_blank else given[label].line


def _targets(name: str, given: dict[str, Field]) -> tuple[str, ...]:
    need, target = VERBS[name].target, _line(given, "target")
    if need == "no" or (need == "optional" and (not target or _WHOLE_SCREEN.fullmatch(target))):
        return ()
    if not target:
        raise UnusableReplyError(f"{name} needs a line `TARGET:` that describes the element.")
    if name != "DRAG":
        return (target,)
    if not (destination := _line(given, "destination") or _line(given, "value")):
        raise UnusableReplyError("DRAG needs a line `DESTINATION:` that describes where to drop.")
    return target, destination


def _value(name: str, given: Field | None) -> str | None:
    verb = VERBS[name]
    # Where a value is due, `None` in backticks is that word.
    if given and given.is_blank and not (verb.value == "required" and given.whole[:1] == "`"):
        given = None
    if verb.value == "required" and not given:
        raise UnusableReplyError(f"{name} needs a line `VALUE:`, with the value in backticks.")
    return _read_value(verb, given) if given and verb.value != "no" else None


def _read_value(verb: Verb, given: Field) -> str:
    if verb.reading == "exact":
        return given.exact()
    given = Field(given.label, [given.line]) if verb.reading == "line" else given
    try:
        return given.exact()
    except UnusableReplyError:
        return given.whole
