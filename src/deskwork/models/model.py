"""What an agent needs of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from deskwork.core.errors import Fault
from deskwork.core.outcome import Usage
from deskwork.models.thinking import split_thinking


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    # Text, and pictures as JPEG or PNG bytes.
    parts: Sequence[str | bytes]
    # In a user's turn: later calls will begin with all up to the end of so many of its parts.
    cached_parts: int = 0


@dataclass(frozen=True)
class Reply:
    """Thinking that comes within `text` is moved to `reasoning`, so nothing can act on it."""

    text: str
    usage: Usage
    # Why it ended: it was complete, it hit the token limit, or the provider withheld it.
    ending: Literal["complete", "truncated", "refused"] = "complete"
    reasoning: str = ""
    # A reason to doubt that the model read the whole prompt.
    warning: str | None = None

    def __post_init__(self) -> None:
        thinking, answer = split_thinking(self.text)
        object.__setattr__(self, "text", answer)
        object.__setattr__(self, "reasoning", f"{self.reasoning}\n\n{thinking}".strip())


class PromptTooLongError(Fault):
    """The prompt does not fit the model's context. An agent that can shorten it may go on."""


class Model(Protocol):
    def ask(self, system: str, turns: Sequence[Turn]) -> Reply:
        """One reply. A failure that retries did not mend is a `Fault` of the provider."""
