"""The shapes that most of the long jobs' goals and guards have."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from deskwork.apps.hard.sources import Row
from deskwork.apps.numerals import numerals_in
from deskwork.apps.tables import same_rows
from deskwork.apps.wording import plain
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


def rows_kept(
    name: str, before: Sequence[Row], now: Callable[[], Iterable[Row]], source: Source
) -> Check:
    """The guard that these rows stand. The wiki lets their table gain columns."""

    def in_old_columns() -> list[Row]:
        return [{column: row[column] for column in before[0] if column in row} for row in now()]

    return same_rows(
        name, expected=before, found=in_old_columns, strict=True, kind="guard", source=source
    )


def states_figure(figure: Decimal, replies: Iterable[str]) -> bool:
    """To the nearest euro. The last to give one of that size counts, as it may be a correction."""
    misses = [[abs(n.value - figure) for n in numerals_in(plain(reply))] for reply in replies]
    nearest = [min(each) for each in misses if each and min(each) < figure / 5]
    return bool(nearest) and nearest[-1] <= 1
