"""A sheet's filter, and which rows it lets through."""

import operator
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from pydantic import BaseModel

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
}


class Filter(BaseModel):
    """The conditions on one column. One by colour, rank or date has none, and lets nothing by."""

    # The whole range that is filtered, with its header.
    cells: str
    # Counted from 1 for A.
    column: int
    # Each an operator, such as "equal" or "greaterThan", and a value as the file spells it.
    conditions: list[tuple[str, str]]
    needs_all: bool = False

    def lets_by(self, value: object) -> bool:
        met = [_meets(value, *condition) for condition in self.conditions]
        return any(met) and (all(met) or not self.needs_all)


def _meets(value: object, name: str, wanted: str) -> bool:
    compare = _OPERATORS[name]
    if isinstance(value, int | float):
        with suppress(ValueError):
            return compare(value, float(wanted))
    text, wanted = str("" if value is None else value).casefold(), wanted.casefold()
    if name in ("equal", "notEqual"):
        return compare(fnmatchcase(text, wanted.replace("[", "[[]")), True)
    return isinstance(value, str) and compare(text, wanted)
