"""A run's results taken apart: by kind of task, over repeats, and by what they took."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from deskwork.core.outcome import Outcome
from deskwork.core.task import STAGES
from deskwork.runs.facets import LENGTHS, OTHER, facets_of
from deskwork.runs.report import summarize_outcomes, tally
from deskwork.runs.uncertainty import pass_at
from deskwork.store.run_folder import RunFolder

FACETS = ("stage", "application", "instruction", "interface", "length")
_ORDER = {name: place for place, name in enumerate((*STAGES, *LENGTHS))}
_KS = (1, 2, 3, 5, 10, 20, 50, 100)

Key = TypeVar("Key", bound=Hashable)


def analyse(runs: Sequence[RunFolder]) -> dict[str, Any]:
    """All that `summarize` says, with each episode's facets and the rates for each of them."""
    found = [(run, folder, outcome) for run in runs for folder, outcome in run.outcomes()]
    summary = summarize_outcomes(runs, found)
    groups: dict[str, dict[str, list[Outcome]]] = {facet: defaultdict(list) for facet in FACETS}
    for episode, (run, _, outcome) in zip(summary["episodes"], found, strict=True):
        episode |= facets_of(outcome.task)
        episode["instruction"] = str(run.manifest.config.get("instruction") or OTHER)
        for facet in FACETS:
            groups[facet][episode[facet]].append(outcome)
    outcomes = [outcome for _, _, outcome in found]
    scored = [outcome for outcome in outcomes if outcome.status in ("passed", "failed")]
    return summary | {
        "by": {
            facet: [{"name": name, **tally(named[name])} for name in sorted(named, key=_place)]
            for facet, named in groups.items()
        },
        # Plays by different runs are not repeats of each other.
        "pass_at_k": _pass_at_k(outcomes) if len(runs) == 1 else [],
        "effort": _effort([outcome for outcome in outcomes if outcome.status != "error"]),
        "endings": dict(Counter(o.ending for o in scored if o.status == "failed").most_common()),
        "fault_owners": dict(Counter(o.fault_owner for o in outcomes if o.status == "error")),
    }


def _place(name: str) -> tuple[bool, int, str]:
    return name == OTHER, _ORDER.get(name, 0), name


def _grouped(outcomes: Iterable[Outcome], key: Callable[[Outcome], Key]) -> list[list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return [*groups.values()]


def _pass_at_k(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """A problem is a task at a seed. One with fewer than k scored plays is left out of that k."""
    if not any(outcome.repeat for outcome in outcomes):
        return []
    problems = _grouped(outcomes, lambda outcome: (outcome.task, outcome.seed))
    counts = [Counter(outcome.status for outcome in plays) for plays in problems]
    plays = [(count["passed"], count["passed"] + count["failed"]) for count in counts]
    most = max(scored for _, scored in plays)
    rows = []
    for k in sorted(k for k in {*_KS, most} if 1 <= k <= most):
        chances = [pass_at(k, passed, scored) for passed, scored in plays if scored >= k]
        row = {"k": k, "rate": statistics.fmean(chances), "problems": len(chances)}
        rows.append(row | {"left_out": len(plays) - len(chances)})
    return rows


def _effort(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    costs = [outcome.usage.cost for outcome in outcomes if outcome.usage.cost is not None]
    return {
        "steps": _spread([outcome.steps for outcome in outcomes]),
        "seconds": _spread([outcome.seconds for outcome in outcomes]),
        "cost": _spread(costs) if len(costs) == len(outcomes) else None,
    }


def _spread(values: Sequence[float]) -> dict[str, float] | None:
    if not values:
        return None
    middle, mean = statistics.median(values), statistics.fmean(values)
    return {"median": middle, "mean": mean, "most": max(values), "total": sum(values)}
