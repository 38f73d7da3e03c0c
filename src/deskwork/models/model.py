"""What an agent needs of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from deskwork.core.outcome import Usage


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    # Text, and pictures as JPEG or PNG bytes.
    parts: Sequence[str | bytes]


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    # Why it ended: it was complete, it hit the token limit, or the provider withheld it.
    ending: Literal["complete", "truncated", "refused"] = "complete"


class Model(Protocol):
    def ask(self, system: str, turns: Sequence[Turn]) -> Reply:
        """One reply. A failure that retries did not mend is a `Fault` of the provider."""
