"""One tool call of the model, and what came of it. It imports no pydantic-ai, which is slow."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Call:
    id: str
    tool: str
    # As JSON. Those of the computer tool are in the form that pydantic-ai gives every vendor's.
    actions: list[Any]
    # The vendor's reason that a person must approve it first.
    caution: str | None = None
    is_approved: bool = False
    performed: int = 0
    error: str | None = None
    # What its actions returned: words, and pictures.
    outputs: list[str | bytes] = field(default_factory=list)
