"""Grounding with no key: from a description to the element that it means."""

from deskwork.core.observation import Element, Observation

MAX_DESCRIPTION = 2000


def locate(description: str, seen: Observation) -> Element | None:
    """The element that a description such as "Edit in the row for March" means, if any fits."""
    scored = _scored(description, seen)
    return scored[0][1] if scored and scored[0][0] > 0 else None


def rank(description: str, seen: Observation) -> list[Element]:
    """The elements, the likeliest first. Those that are as likely keep their order."""
    return [element for _, element in _scored(description, seen)]


def _scored(description: str, seen: Observation) -> list[tuple[float, Element]]:
    from deskwork.locating.scoring import scores  # NumPy is slow to import.

    return sorted(scores(description[:MAX_DESCRIPTION], seen), key=lambda pair: -pair[0])
