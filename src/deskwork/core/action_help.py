"""What a model is told of the actions, written from their classes."""

import inspect
import json
from collections.abc import Iterable
from typing import Any

from deskwork.core.action_base import Aimed, BaseAction, Target

_TARGET_FIELDS = ("type", *Aimed.model_fields)


def action_help(kinds: Iterable[type[BaseAction]]) -> str:
    """One line for each action: an example, and what it does. The caller explains TARGET."""
    return "\n".join(f"{_example(kind)}: {description(kind)}" for kind in kinds)


def description(kind: type[BaseAction]) -> str:
    return " ".join((inspect.getdoc(kind) or "").split())


def parameters(kind: type[BaseAction]) -> dict[str, Any]:
    """The JSON Schema of an action as a function of its own, without its type and its target."""
    schema = kind.model_json_schema()
    fields = {
        name: {key: value for key, value in field.items() if key != "examples"}
        for name, field in schema["properties"].items()
        if name not in _TARGET_FIELDS
    }
    return {"type": "object", "properties": fields, "required": schema.get("required", [])}


def _example(kind: type[BaseAction]) -> str:
    """It has the fields that are required, and those that give an example."""
    parts = [f'"type": "{kind.model_fields["type"].default}"']
    if issubclass(kind, Aimed) and (kind.needs_target or kind.shows_target):
        parts.append("TARGET")
    for name, field in kind.model_fields.items():
        if field.annotation is Target:
            parts.append(f'"{name}": {{TARGET}}')
        elif field.examples or field.is_required():
            parts.append(f'"{name}": {json.dumps((field.examples or ["..."])[0])}')
    return "{" + ", ".join(parts) + "}"
