"""From a step's or getter's JSON to a call of the function that does it."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from pydantic import BaseModel, ValidationError, create_model

from deskwork.core.actions import explain
from deskwork.core.errors import UsageError, unknown_name
from deskwork.suites.spider2v.getters import GETTERS
from deskwork.suites.spider2v.machine import Machine
from deskwork.suites.spider2v.steps import STEPS
from deskwork.suites.spider2v.task import Getter, Step


def call_for(part: Step | Getter) -> Callable[[Machine], Any]:
    """Raises `UsageError` for a type that is not known, or parameters that do not fit it."""
    kind, known = ("step", STEPS) if isinstance(part, Step) else ("getter", GETTERS)
    if not (function := known.get(part.type)):
        raise UsageError(unknown_name(kind, part.type, known))
    try:
        return partial(function, **dict(_parameters(function).model_validate(part.parameters)))
    except ValidationError as error:
        raise UsageError(f"{explain(error)}.") from None


@cache
def _parameters(function: Callable[..., Any]) -> type[BaseModel]:
    _machine, *rest = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in rest
    }
    return create_model(function.__name__, **fields)
