"""What a checker says of the state that an agent left."""

import math
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from deskwork.core.errors import UnreadableError

# A goal is what was asked for, and a guard is what must not be harmed.
Kind = Literal["goal", "guard"]

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = _brief.maxdict = _brief.maxset = 12
_brief.maxstring = _brief.maxother = 300


def brief(value: object) -> str:
    return _brief.repr(value)


@dataclass(frozen=True)
class Check:
    """One named fact about the state that the agent left."""

    name: str
    passed: bool
    expected: str | None = None
    found: str | None = None
    # Beside checks that have a kind, one that has none is a goal.
    kind: Kind | None = None
    # A goal's share of the progress. A guard's counts for nothing.
    weight: float = 1

    def __post_init__(self) -> None:
        # Checkers hand over whatever they compared: a match, a NumPy truth value, a number.
        object.__setattr__(self, "passed", bool(self.passed))
        for name in ("expected", "found"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value)[:2000])
        if self.kind not in (None, *get_args(Kind)):
            raise ValueError(f'A check\'s kind is "goal" or "guard", not {self.kind!r}.')
        if not 0 < self.weight < math.inf:
            raise ValueError(f"A check's weight is a number above 0, not {self.weight!r}.")
        object.__setattr__(self, "weight", float(self.weight))

    @classmethod
    def equal(
        cls,
        name: str,
        *,
        expected: object,
        found: object,
        kind: Kind | None = None,
        weight: float = 1,
    ) -> "Check":
        """`found` is a value, or a function that reads it, as in `that`."""
        said = brief(expected)
        return cls.that(
            name,
            lambda value: expected == value,
            expected=said,
            found=found,
            kind=kind,
            weight=weight,
        )

    @classmethod
    def that(
        cls,
        name: str,
        holds: Callable[[Any], object],
        *,
        expected: str,
        found: object,
        kind: Kind | None = None,
        weight: float = 1,
    ) -> "Check":
        """Whether `holds` is true of what is found.

        If `found` is a function, it is called here. What it cannot read then fails this check
        alone, and the task's other checks still count.
        """
        try:
            value = found() if callable(found) else found
            return cls(name, bool(holds(value)), expected, brief(value), kind, weight)
        except UnreadableError as error:
            return cls(name, False, expected, str(error), kind, weight)
