"""How far a rate can be trusted. Episodes of one task are alike, so tasks are the unit."""

import math
from collections.abc import Collection

_Z = 1.959964  # For 95%.


def interval(tasks: Collection[tuple[int, int]]) -> tuple[float, float] | None:
    """Wilson's 95% interval for the success rate, from each task's passed and scored counts."""
    if not (scored := sum(count for _, count in tasks)):
        return None
    rate = sum(passed for passed, _ in tasks) / scored
    size = _effective_size(tasks, rate, scored)
    middle = rate + _Z**2 / (2 * size)
    reach = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    low, high = ((middle + side) / (1 + _Z**2 / size) for side in (-reach, reach))
    return (low if rate > 0 else 0.0, high if rate < 1 else 1.0)


def pass_at(k: int, passed: int, scored: int) -> float:
    """The chance that k plays, drawn from those scored, hold at least one pass."""
    return 1 - math.comb(scored - passed, k) / math.comb(scored, k)


def sign_test(better: int, worse: int) -> float:
    """The chance of a split at least this uneven, if each change were a toss of a coin."""
    changes, ways, tail = better + worse, 1, 0
    for count in range(min(better, worse) + 1):
        tail += ways
        ways = ways * (changes - count) // (count + 1)
    return min(1.0, 2 * tail / (1 << changes))


def _effective_size(tasks: Collection[tuple[int, int]], rate: float, scored: int) -> float:
    """How many independent episodes would leave as much doubt: between the tasks and all."""
    if (count := len(tasks)) == 1:
        return scored  # The rate is then about this task alone.
    if rate in (0, 1):
        return count  # Nothing shows how alike a task's episodes are, so assume the worst.
    spread = sum((passed - rate * plays) ** 2 for passed, plays in tasks)
    variance = count / (count - 1) * spread / scored**2
    return min(max(rate * (1 - rate) / variance, count), scored) if variance else scored
