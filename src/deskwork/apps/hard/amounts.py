"""Sums of money by key, and the goal that two sets of them agree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from deskwork.apps.hard.sources import Row
from deskwork.apps.hard.verdicts import nothing_wrong
from deskwork.core.checks import Check
from deskwork.core.sources import Source

Amounts = Mapping[Any, Decimal]


def summed(amounts: Iterable[tuple[Any, Decimal]]) -> dict[Any, Decimal]:
    totals: dict[Any, Decimal] = defaultdict(Decimal)
    for key, eur in amounts:
        totals[key] += eur
    return totals


def amounts_in(rows: Iterable[Row], *keys: str) -> Amounts:
    """Dates come back as times, and what is no number counts as nothing."""
    return summed(
        (
            tuple(row[key].date() if hasattr(row[key], "date") else row[key] for key in keys),
            _number(row["eur"]),
        )
        for row in rows
    )


def _number(value: object) -> Decimal:
    """NaN, which PostgreSQL allows and Decimal will not compare, becomes a sum that is wrong."""
    number = Decimal(value) if isinstance(value, int | Decimal) else Decimal(0)
    return number if number.is_finite() else Decimal(10**12)


def differences(expected: Amounts, found: Amounts, by: Decimal) -> list[str]:
    return sorted(
        f"{' '.join(map(str, key))}: {found.get(key, 0)}, not {expected.get(key, 0)}"
        for key in {*expected, *found}
        if abs(found.get(key, Decimal(0)) - expected.get(key, Decimal(0))) > by
    )


def near(
    name: str,
    expected: Amounts,
    found: Callable[[], Amounts],
    by: Decimal,
    source: Source | Iterable[Source],
) -> Check:
    def faults() -> list[str]:
        return differences(expected, found(), by)

    return nothing_wrong(name, faults, *([source] if isinstance(source, Source) else source))
