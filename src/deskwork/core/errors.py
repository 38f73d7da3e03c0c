"""What can go wrong, sorted by whose problem it is."""

import difflib
import traceback
from collections.abc import Iterable
from typing import Literal

Owner = Literal["agent", "application", "task", "checker", "provider", "harness"]


class DeskworkError(Exception):
    """The base of every error that Deskwork raises on purpose."""


class UsageError(DeskworkError, ValueError):
    """A wrong call: an unknown name, a bad option or a file that cannot be used."""


class ActionError(DeskworkError):
    """An action that was malformed or could not be done. The agent reads it and goes on."""


class UnreadableError(DeskworkError):
    """State that a checker asked for is missing or corrupt, which is the agent's failure."""


class Fault(DeskworkError):
    """A breakdown that is not the agent's doing. It makes an episode `error`, never a zero."""

    def __init__(self, owner: Owner, message: str, log: str = "") -> None:
        super().__init__(owner, message, log)
        self.owner: Owner = owner
        self.message = message
        self.log = log

    def __str__(self) -> str:
        return f"{self.owner}: {self.message}"


class SetupError(Fault):
    """This machine lacks something. The message gives the cause and the way to mend it."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__("harness", message, log)
        self.args = (message, log)

    def __str__(self) -> str:
        return self.message


class ModelRefusedError(Fault):
    """A provider's answer that no retry and no other episode would change, such as a bad key."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__("provider", message, log)
        self.args = (message, log)


def as_fault(error: BaseException) -> Fault:
    """What nobody has owned is the harness's."""
    return error if isinstance(error, Fault) else Fault("harness", headline(error))


def headline(error: BaseException) -> str:
    """Its class and message, even if it cannot be made into text."""
    said = str(traceback.TracebackException(type(error), error, None))
    return f"{type(error).__name__}: {said}"[:1000]


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not a known `kind`, and offer the nearest names."""

    def likeness(other: str) -> float:
        # People often leave out the "application/" part of a name.
        forms = (other, other.rpartition("/")[2])
        return max(difflib.SequenceMatcher(None, name[:200].lower(), f).ratio() for f in forms)

    nearest = sorted(set(known), key=lambda other: (-likeness(other), other))[:3]
    return f"Unknown {kind} {name[:200]!r}. Nearest: {', '.join(nearest)}."
