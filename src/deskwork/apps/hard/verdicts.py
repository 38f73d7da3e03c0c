"""The shapes that most of the long jobs' goals and guards have."""

from collections.abc import Callable

from deskwork.core.checks import Check
from deskwork.core.sources import Source


def nothing_wrong(
    name: str, faults: Callable[[], object], *sources: Source, weight: float = 1
) -> Check:
    """The goal that this list of faults is empty."""
    return Check.equal(name, expected=[], found=faults, kind="goal", weight=weight, source=sources)


def no_harm(name: str, faults: Callable[[], object], *sources: Source) -> Check:
    """The guard that this list of faults is empty."""
    return Check.equal(name, expected=[], found=faults, kind="guard", source=sources)
