"""What a step's `details` say of how the agent decided. An agent may put anything there."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError


class Message(BaseModel):
    role: str
    parts: list[str]


class Call(BaseModel):
    system: str = ""
    turns: list[Message]
    reply: str
    warning: str | None = None


class _Plan(BaseModel):
    reasoning: str


class _Grounding(BaseModel):
    candidates: list[str]


@dataclass
class Reasoning:
    plan: str = ""
    # What the model thought before it replied.
    thinking: str = ""
    # Each candidate as it was listed, by its element's id.
    candidates: dict[int, str] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    # Whatever has no better way of being shown.
    rest: dict[str, Any] = field(default_factory=dict)


def read_reasoning(details: dict[str, Any]) -> Reasoning:
    found = Reasoning(rest=dict(details))
    if isinstance(details.get("reasoning"), str):
        found.thinking = found.rest.pop("reasoning")
    with suppress(ValidationError, KeyError):
        found.plan = _Plan.model_validate(details["plan"]).reasoning
        del found.rest["plan"]
    with suppress(ValidationError, KeyError, TypeError):
        for grounding in map(_Grounding.model_validate, details["groundings"]):
            listed = (re.fullmatch(r"\[(\d{1,9})\] (.*)", c, re.S) for c in grounding.candidates)
            found.candidates |= {int(match[1]): match[2] for match in listed if match}
        del found.rest["groundings"]
    with suppress(ValidationError, KeyError, TypeError):
        found.calls = [*map(Call.model_validate, details["calls"])]
        del found.rest["calls"]
    with suppress(ValidationError, KeyError):  # An agent with one long conversation.
        turns = [Message(role="user", parts=[details["prompt"]])]
        found.calls.append(
            Call(system=details.get("system", ""), turns=turns, reply=details["reply"])
        )
        found.rest = {k: v for k, v in found.rest.items() if k not in ("system", "prompt", "reply")}
    return found
