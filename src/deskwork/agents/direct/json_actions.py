"""Reading a reply as Deskwork's own actions, from JSON or from an open model's form."""

from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

from deskwork.agents.direct.open_forms import READERS
from deskwork.agents.direct.spellings import respelled
from deskwork.agents.direct.words import read_word
from deskwork.core.action_help import action_help
from deskwork.core.actions import ACTIONS, Action, Aimed, Drag, explain, parse_action
from deskwork.core.agent import AgentOptions
from deskwork.core.errors import ActionError
from deskwork.core.observation import Observation, Point
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.docs import SEARCH, SearchDocs
from deskwork.prompting.points import on_screen
from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.replies.objects import json_objects


def help_on(abilities: Collection[str]) -> str:
    kinds = {**ACTIONS, SEARCH: SearchDocs}
    return action_help(k for name, k in kinds.items() if name in abilities and not k.runs_code)


def read_actions(
    text: str, seen: Observation, frame: Frame, options: AgentOptions, pointer: Point | None = None
) -> list[Action | SearchDocs]:
    """`pointer` is where the mouse was left. In the open forms, an action may happen there."""
    read = READERS.get(options.actions)
    objects = read(text, frame) if read else json_objects(text)
    actions: list[Action | SearchDocs] = []
    try:
        for given in (each for outer in objects for each in _unwrapped(outer)):
            fields = respelled(given, frame)
            if read and pointer and isinstance(fields, dict):
                fields = _at(frame.to_model(pointer), fields)
            action = _parsed(fields)
            actions.append(action if isinstance(action, SearchDocs) else on_screen(action, frame))
            pointer = pointer_after(actions[-1], pointer)
    except ActionError as error:
        raise UnusableReplyError(str(error)) from None
    if not actions and (word := read_word(text.strip("`\n"))):
        actions = [word]
    if not actions:
        hint = "" if read else " Give a JSON object in a json block."
        raise UnusableReplyError(f"It has no action.{hint}")
    for action in actions:
        if action.type not in options.abilities or action.runs_code:
            raise UnusableReplyError(f"{action.type} actions are not possible here.")
    return actions


def notes_in(text: str) -> list[str]:
    """Each "note" that goes with a JSON action."""
    objects = [each for outer in json_objects(text) for each in (outer, *_unwrapped(outer))]
    return [str(each["note"]) for each in objects if isinstance(each, dict) and each.get("note")]


def pointer_after(action: Action | SearchDocs, before: Point | None) -> Point | None:
    place = action.target if isinstance(action, Drag) else action
    if isinstance(place, Aimed) and place.x is not None and place.y is not None:
        return Point(place.x, place.y)
    return before


def _at(pointer: Point, fields: dict[str, Any]) -> dict[str, Any]:
    if fields.get("type") == "drag":
        return {"source": pointer} | fields
    if fields.get("type") in ("click", "scroll") and not fields.keys() & {"x", "y", "element"}:
        return fields | pointer._asdict()
    return fields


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
