"""Reading a reply as Deskwork's own JSON actions."""

import re
from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

from deskwork.agents.direct.words import read_word
from deskwork.core.action_help import action_help
from deskwork.core.actions import ACTIONS, Action, Aimed, Drag, Scroll, explain, parse_action
from deskwork.core.agent import AgentOptions
from deskwork.core.errors import ActionError
from deskwork.core.observation import Observation
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.docs import SEARCH, SearchDocs
from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.replies.objects import json_objects

# The furthest that an action may scroll. Models ask for 999999 to reach the end of a page.
MAX_SCROLL = 1_000_000

_NAMES_OF_TYPE = ("type", "action", "action_type")
_ASIDES = ("thought", "reasoning", "explanation", "comment")


def help_on(abilities: Collection[str]) -> str:
    kinds = {**ACTIONS, SEARCH: SearchDocs}
    return action_help(k for name, k in kinds.items() if name in abilities and not k.runs_code)


def read_actions(
    text: str, seen: Observation, frame: Frame, options: AgentOptions
) -> list[Action | SearchDocs]:
    given = [each for outer in json_objects(text) for each in _unwrapped(outer)]
    try:
        actions = [_parsed(_tidied(each)) for each in given]
    except ActionError as error:
        raise UnusableReplyError(str(error)) from None
    if not actions and (word := read_word(text.strip("`\n"))):
        actions = [word]
    if not actions:
        raise UnusableReplyError("It has no action. Give a JSON object in a json block.")
    for action in actions:
        if action.type not in options.abilities or action.runs_code:
            raise UnusableReplyError(f"{action.type} actions are not possible here.")
    return [a if isinstance(a, SearchDocs) else _on_screen(a, frame) for a in actions]


def _parsed(given: Any) -> Action | SearchDocs:
    if not (isinstance(given, dict) and given.get("type") == SEARCH):
        return parse_action(given)
    try:
        return SearchDocs.model_validate(given)
    except ValidationError as error:
        raise ActionError(f"Bad {SEARCH} action: {explain(error)}.") from None


def _unwrapped(given: dict[str, Any]) -> list[Any]:
    """Models like to answer {"thought": ..., "action": {...}}."""
    inner = given.get("actions", given.get("action"))
    if isinstance(inner, list):
        return inner
    return [inner if isinstance(inner, dict) else given]


def _tidied(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    fields = {key.lower(): value for key, value in given.items() if value is not None}
    if isinstance(fields.get("parameters"), dict):
        fields |= fields.pop("parameters")
    name = next((fields.pop(key) for key in _NAMES_OF_TYPE if key in fields), None)
    if isinstance(name, str):
        fields["type"] = re.sub("[ -]", "_", name.strip().lower())
    if isinstance(element := fields.get("element"), str):
        fields["element"] = element.strip("[]")
    if isinstance(keys := fields.get("keys"), list) and keys[:1] in (["ctrl"], ["alt"], ["shift"]):
        fields["keys"] = "+".join(map(str, keys))
    return {key: value for key, value in fields.items() if key not in _ASIDES}


def _on_screen(action: Action, frame: Frame) -> Action:
    changes: dict[str, Any] = {}
    if isinstance(action, Drag):
        source, *waypoints, target = (p.model_copy(update=_point(p, frame)) for p in action.path)
        changes = {"source": source, "waypoints": tuple(waypoints), "target": target}
    elif isinstance(action, Aimed):
        changes = _point(action, frame)
    if isinstance(action, Scroll):
        across, down = frame.pixels_per_unit
        changes |= {"dx": _distance(action.dx * across), "dy": _distance(action.dy * down)}
    return action.model_copy(update=changes)


def _distance(pixels: float) -> int:
    return max(-MAX_SCROLL, min(round(pixels), MAX_SCROLL))


def _point(aimed: Aimed, frame: Frame) -> dict[str, float]:
    if aimed.x is None or aimed.y is None:
        return {}
    x, y = frame.to_screen(aimed.x, aimed.y)
    return {"x": x, "y": y}
