"""Describing an element so that it can be found again on another desktop, where ids differ."""

import re
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from deskwork.core.actions import Action, Aimed, Drag
from deskwork.core.observation import Element, Observation, Point, innermost
from deskwork.core.steps import Find, Pattern

MAX_WITHIN = 80

# What differs each time that the same work is done: generated ids, clocks and ages.
_VOLATILE = (
    r"\b(?=[0-9a-f]*\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,})*\b",
    r"(?<!\d)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?",
    r"\b(?:\d+|an?|a few) \w+ ago\b",
)
_ANY_VOLATILE = re.compile("|".join(f"({pattern})" for pattern in _VOLATILE))


def aims_of(action: Action) -> list[Aimed]:
    """Its target, or every place on a drag's way."""
    if isinstance(action, Drag):
        return [*action.path]
    return [action] if isinstance(action, Aimed) and action.has_target else []


def element_of(aim: Aimed, seen: Observation) -> Element | None:
    if aim.x is not None and aim.y is not None:
        return innermost(seen.elements, Point(aim.x, aim.y))
    return next((element for element in seen.elements if element.id == aim.element), None)


def locator_for(element: Element, seen: Observation) -> Find | None:
    """The plainest `Find` that matches just this element. None for one that is disabled."""
    plain = Find(element.role, _name_pattern(element.name))
    if element not in (alike := plain.all(seen)):
        return None
    narrowed = replace(seen, elements=alike)
    for find in (plain, *(replace(plain, within=part) for part in _context_parts(element))):
        if find.all(narrowed) == [element]:
            return find
    return replace(plain, nth=alike.index(element))


def settling(find: Find, seen: Observation) -> list[str]:
    """For each match of an ambiguous locator, an argument that would choose it."""
    matches = find.all(seen)

    def argument(nth: int, element: Element) -> str:
        parts = (
            p for p in _context_parts(element) if replace(find, within=p).all(seen) == [element]
        )
        return next((f"within={part!r}" for part in parts), f"nth={nth}")

    return [f"{argument(nth, element)} for {element}" for nth, element in enumerate(matches[:10])]


def locator_json(find: Find) -> dict[str, Any]:
    given = {field.name: getattr(find, field.name) for field in fields(find)}
    if isinstance(find.name, re.Pattern):
        given |= {"name": None, "pattern": find.name.pattern}
    return {name: value for name, value in given.items() if value is not None}


def lasting_words(text: str) -> set[str]:
    """The words that a second try at the same work would show too."""
    return set(re.findall(r"[^\W\d_]{3,}", _ANY_VOLATILE.sub(" ", text)))


def _name_pattern(name: str) -> Pattern:
    pattern, end = "", 0
    for found in _ANY_VOLATILE.finditer(name):
        pattern += re.escape(name[end : found.start()]) + _VOLATILE[(found.lastindex or 1) - 1]
        end = found.end()
    return re.compile(f"^{pattern}{re.escape(name[end:])}$") if end else name


def _context_parts(element: Element) -> Iterator[str]:
    """A row's cells one by one, since a whole row changes more easily, and then each whole."""
    whole = [*element.context.values()]
    for part in (*(cell for context in whole for cell in context.split(" | ")), *whole):
        if part.strip() and not _ANY_VOLATILE.search(part):
            yield part[:MAX_WITHIN]
