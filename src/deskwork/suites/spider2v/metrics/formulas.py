"""Evaluating the formula of a conditional format, whose outcome a spreadsheet does not store."""

import operator
import re
import statistics
from collections import deque
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from openpyxl.formula.tokenizer import Token, Tokenizer
from openpyxl.utils import FORMULAE, range_boundaries
from openpyxl.utils.datetime import to_excel

from .verdict import CannotJudgeError

_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
# From the loosest to the tightest.
_PRECEDENCE = (tuple(_COMPARISONS), ("&",), ("+", "-"), ("*", "/"), ("^",))
_MOVING_CELL = re.compile(r"\$?[A-Z]{1,3}\d+|[A-Z]{1,3}\$\d+")
_FIXED_RANGE = re.compile(r"\$[A-Z]{1,3}\$\d+:\$[A-Z]{1,3}\$\d+")


def _flat(*arguments: Any) -> list[Any]:
    """A range of several cells is a list, and anything else a single value."""
    return [value for one in arguments for value in (one if isinstance(one, list) else [one])]


def _numbers(*arguments: Any) -> list[float]:
    return [value for value in _flat(*arguments) if type(value) in (int, float)]


def _number(value: Any) -> float:
    return float(0 if value is None else value)


def _text(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)


def _round(value: Any, digits: Any = 0) -> float:
    unit = Decimal(10) ** -int(digits)
    return float((Decimal(str(_number(value))) / unit).to_integral_value(ROUND_HALF_UP) * unit)


def _rank(value: Any, cells: Any, ascending: Any = False) -> int:
    return sorted(_numbers(cells), reverse=not ascending).index(value) + 1


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ABS": lambda value: abs(_number(value)),
    "AND": lambda *values: all(_flat(*values)),
    "AVERAGE": lambda *values: statistics.fmean(_numbers(*values)),
    "COUNT": lambda *values: len(_numbers(*values)),
    "FALSE": lambda: False,
    "IF": lambda test, then=True, otherwise=False: then if test else otherwise,
    "ISBLANK": lambda value: value is None,
    "ISNUMBER": lambda value: bool(_numbers(value)),
    "LARGE": lambda cells, k: sorted(_numbers(cells), reverse=True)[int(k) - 1],
    "MAX": lambda *values: max(_numbers(*values), default=0),
    "MEDIAN": lambda *values: statistics.median(_numbers(*values)),
    "MIN": lambda *values: min(_numbers(*values), default=0),
    "MOD": lambda value, divisor: _number(value) % _number(divisor),
    "NOT": operator.not_,
    "OR": lambda *values: any(_flat(*values)),
    "RANK": _rank,
    "ROUND": _round,
    "SMALL": lambda cells, k: sorted(_numbers(cells))[int(k) - 1],
    "SUM": lambda *values: sum(_numbers(*values)),
    "TRUE": lambda: True,
}


def stored_value(cell: Any) -> Any:
    """A cell's value as the file has it, where a date is a number."""
    if isinstance(cell.value, date | time | timedelta):
        return to_excel(cell.value, cell.parent.parent.epoch)
    return cell.value


class Formula:
    """A formula over a sheet of cached values, read as upstream reads it.

    It names one cell, which stands for the cell that is being formatted wherever it points. Its
    ranges must be fixed, as in $C$2:$C$9. Any other form raises `ValueError`.
    """

    def __init__(self, text: str, sheet: Any) -> None:
        self._sheet = sheet
        self._source = [t for t in Tokenizer(f"={text}").items if t.type != Token.WSPACE]
        named = {t.value.rpartition("!")[2] for t in self._source if t.subtype == Token.RANGE}
        cells = {name for name in named if not _FIXED_RANGE.fullmatch(name)}
        if len(cells) != 1 or not _MOVING_CELL.fullmatch(*cells):
            raise ValueError(f"upstream takes one moving cell and fixed ranges, not {text}")
        self._tokens: deque[Any] = deque()
        self._value: Any = None

    def holds(self, coordinate: str) -> bool:
        self._tokens, self._value = deque(self._source), stored_value(self._sheet[coordinate])
        try:
            value = self._expression()
        except (ArithmeticError, IndexError, TypeError, ValueError):
            return False  # A spreadsheet applies no format where the formula gives an error.
        return isinstance(value, int | float) and bool(value)

    def _expression(self, level: int = 0) -> Any:
        if level == len(_PRECEDENCE):
            value = self._operand()
            while self._take(Token.OP_POST, "%"):
                value = _number(value) / 100
            return value
        value = self._expression(level + 1)
        while sign := self._take(Token.OP_IN, *_PRECEDENCE[level]):
            value = _operate(sign, value, self._expression(level + 1))
        return value

    def _operand(self) -> Any:
        token = self._tokens.popleft()
        if token.type == Token.OP_PRE:
            return _operate(token.value, 0, self._operand())
        if token.type == Token.PAREN:
            return self._arguments()[0]
        if token.type == Token.FUNC:
            name = token.value.removesuffix("(").upper()
            if name in _FUNCTIONS:
                return _FUNCTIONS[name](*self._arguments())
            if name in FORMULAE or name.startswith("_XLFN."):
                raise CannotJudgeError(f"{name} is not implemented in conditional formats")
        match token.subtype:
            case Token.NUMBER:
                return float(token.value)
            case Token.TEXT:
                return token.value[1:-1].replace('""', '"')
            case Token.LOGICAL:
                return token.value == "TRUE"
            case Token.RANGE:
                return self._cells(token.value)
        raise ValueError(token.value)

    def _arguments(self) -> list[Any]:
        """The values up to the closing bracket."""
        values = []
        while self._tokens[0].subtype != Token.CLOSE:
            values.append(self._expression())
            self._take(Token.SEP, ",")
        self._tokens.popleft()
        return values

    def _cells(self, reference: str) -> Any:
        if ":" not in (cells := reference.rpartition("!")[2]):
            return self._value
        left, top, right, bottom = range_boundaries(cells)
        # No further than the sheet is used, as a range may be a million rows long.
        bottom, right = min(bottom, self._sheet.max_row), min(right, self._sheet.max_column)
        rows = self._sheet.iter_rows(top, bottom, left, right)
        return [stored_value(cell) for row in rows for cell in row]

    def _take(self, kind: str, *values: str) -> str | None:
        if self._tokens and self._tokens[0].type == kind and self._tokens[0].value in values:
            return str(self._tokens.popleft().value)
        return None


def _operate(sign: str, left: Any, right: Any) -> Any:
    if sign in _ARITHMETIC:
        return _ARITHMETIC[sign](_number(left), _number(right))
    if sign == "&":
        return _text(left) + _text(right)
    return _COMPARISONS[sign](_sort_key(left, right), _sort_key(right, left))


def _sort_key(value: Any, other: Any) -> tuple[int, Any]:
    """Numbers come before text, and text before truth values. A blank is like the other value."""
    if value is None:
        value = 0 if other is None else type(other)()
    if isinstance(value, str):
        return 1, value.lower()
    return (2, value) if isinstance(value, bool) else (0, float(value))
