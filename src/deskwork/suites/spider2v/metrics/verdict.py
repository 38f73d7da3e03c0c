"""A score, with a few words on what differed."""

import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple

_MAX_CHARACTERS = 300
# Unlike repr, it is quick on a value of any size, such as YAML whose aliases nest.
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 120
_brief.maxlevel = 3


class Verdict(NamedTuple):
    value: float
    expected: str | None = None
    found: str | None = None


PASSED = Verdict(1)
Check = Callable[[Any], Verdict]


class CannotJudgeError(Exception):
    """The result may be right, but uses something that is not implemented here."""


def brief(value: object) -> str:
    return _brief.repr(value)


def shorten(text: str) -> str:
    line = " ".join(text.splitlines()).encode(errors="backslashreplace").decode()
    return line if len(line) <= _MAX_CHARACTERS else f"{line[: _MAX_CHARACTERS - 3]}..."


def differs(what: str, wanted: object, got: object) -> Verdict:
    return Verdict(0, f"{what} is {brief(wanted)}", f"{what} is {brief(got)}")


def equal(what: str, wanted: object, got: object) -> Verdict:
    """Pass if they are equal, or else name the first part that is not."""
    if wanted == got:
        return PASSED
    if isinstance(wanted, dict) and isinstance(got, dict):
        for key in [*wanted, *got]:
            part = f"{what}, {key}"
            if key not in got:
                return Verdict(0, f"{part} is {brief(wanted[key])}", f"{part} is missing")
            if key not in wanted:
                return Verdict(0, f"{part} is absent", f"{part} is {brief(got[key])}")
            if wanted[key] != got[key]:
                return equal(part, wanted[key], got[key])
    if isinstance(wanted, list) and isinstance(got, list):
        return equal(what, numbered("item", wanted), numbered("item", got))
    if isinstance(wanted, str) and isinstance(got, str):
        pairs = enumerate(zip(wanted, got, strict=False))
        same = next((index for index, (a, b) in pairs if a != b), min(len(wanted), len(got)))
        if (start := same - 20) > 20:
            what = f"{what} from character {start + 1}"
            return differs(what, wanted[start : start + 100], got[start : start + 100])
    return differs(what, wanted, got)


def numbered(noun: str, items: list[Any]) -> dict[str, Any]:
    """The items under names that `equal` can show: line 1, line 2 and so on."""
    return {f"{noun} {number}": item for number, item in enumerate(items, 1)}
