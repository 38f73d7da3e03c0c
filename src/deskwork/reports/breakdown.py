"""A run's results taken apart: by kind of task, over repeats, and by what they took."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from deskwork.core.outcome import Outcome
from deskwork.core.task import LENGTHS, STAGES
from deskwork.reports.facets import OTHER
from deskwork.reports.schema import Effort, PassAtK, Setbacks, Spread
from deskwork.reports.statistics import pass_at

FACETS = ("stage", "application", "instruction", "interface", "length")
_LEVELS = ("easy", "medium", "hard")
_ORDER = {name: place for place, name in enumerate((*STAGES, *LENGTHS, *_LEVELS))}
_KS = (1, 2, 3, 5, 10, 20, 50, 100)


def groups_by(
    facet: str, outcomes: Sequence[Outcome], facets: Sequence[dict[str, str]]
) -> list[tuple[str, list[Outcome]]]:
    """`facets` says what kind each outcome is. The groups come in the order of a report."""
    groups = defaultdict(list)
    for outcome, kinds in zip(outcomes, facets, strict=True):
        groups[kinds.get(facet, OTHER)].append(outcome)
    return [(name, groups[name]) for name in sorted(groups, key=_place)]


def setbacks(outcomes: Sequence[Outcome]) -> Setbacks:
    """How the failures ended, and whose the errors were."""
    endings = Counter(outcome.ending for outcome in outcomes if outcome.status == "failed")
    owners = Counter(outcome.fault_owner for outcome in outcomes if outcome.status == "error")
    return {"endings": dict(endings.most_common()), "fault_owners": dict(owners.most_common())}


def pass_at_k(outcomes: Sequence[Outcome]) -> list[PassAtK]:
    """A problem is a task at a seed. One with fewer than k scored plays is left out of that k."""
    if not any(outcome.repeat for outcome in outcomes):
        return []
    problems: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        problems[outcome.task, outcome.seed][outcome.status] += 1
    plays = [(count["passed"], count["passed"] + count["failed"]) for count in problems.values()]
    most = max(scored for _, scored in plays)
    rows = []
    for k in sorted(k for k in {*_KS, most} if 1 <= k <= most):
        chances = [pass_at(k, passed, scored) for passed, scored in plays if scored >= k]
        rate, left_out = statistics.fmean(chances), len(plays) - len(chances)
        rows.append(PassAtK(k=k, rate=rate, problems=len(chances), left_out=left_out))
    return rows


def effort(outcomes: Sequence[Outcome]) -> Effort:
    """What an episode takes. Errors are left out, since most were cut short."""
    outcomes = [outcome for outcome in outcomes if outcome.status != "error"]
    costs = [outcome.usage.cost for outcome in outcomes if outcome.usage.cost is not None]
    return {
        "steps": _spread([outcome.steps for outcome in outcomes]),
        "seconds": _spread([outcome.seconds for outcome in outcomes]),
        "cost": _spread(costs) if len(costs) == len(outcomes) else None,
    }


def _place(name: str) -> tuple[bool, int, str]:
    return name == OTHER, _ORDER.get(name, 0), name


def _spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    middle, mean = statistics.median(values), statistics.fmean(values)
    return {"median": middle, "mean": mean, "most": max(values), "total": sum(values)}
