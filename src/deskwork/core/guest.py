"""How other parts reach the program inside a sandbox."""

from collections.abc import Sequence
from typing import Any, Protocol

from deskwork.core.errors import DeskworkError


class RefusedError(DeskworkError):
    """The guest could not do what was asked. The caller knows whose problem that is."""


class Guest(Protocol):
    def call(
        self, function: str, /, *, timeout: float = 30, passed: Sequence[int] = (), **arguments: Any
    ) -> Any: ...
