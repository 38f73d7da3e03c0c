"""What a run's outcomes add up to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import cast

from deskwork.core.outcome import Outcome, Usage
from deskwork.reports.breakdown import FACETS, effort, groups_by, pass_at_k, setbacks
from deskwork.reports.facets import OTHER, facets_of
from deskwork.reports.jobs import job_of
from deskwork.reports.mind2web_metrics import offline_metrics
from deskwork.reports.schema import EpisodeRow, Summary, Tally, Throughput, UsageRow
from deskwork.reports.states import is_unfinished, state_of, writing_since
from deskwork.reports.statistics import interval
from deskwork.reports.versions import version_warnings
from deskwork.store.run_folder import RunFolder


def tally(outcomes: Sequence[Outcome]) -> Tally:
    """The success rate, with the count of every status beside it."""
    counts = Counter(outcome.status for outcome in outcomes)
    scored = counts["passed"] + counts["failed"]
    plays = Counter(each.task for each in outcomes if each.status in ("passed", "failed"))
    passes = Counter(each.task for each in outcomes if each.status == "passed")
    ends = interval([(passes[task], count) for task, count in plays.items()])
    counted = scored + counts["error"]
    progress = [each.progress for each in outcomes if each.progress is not None]
    guards = [broken for each in outcomes if (broken := guard_broken(each)) is not None]
    return {
        "success_rate": counts["passed"] / scored if scored else None,
        "interval": [*ends] if ends else None,
        "passed": counts["passed"],
        "failed": counts["failed"],
        "unscored": counts["unscored"],
        "errors": counts["error"],
        "unfinished": sum(map(is_unfinished, outcomes)),
        "judged": sum(bool(each.judged_by) and each.score is not None for each in outcomes),
        "success_rate_with_errors": counts["passed"] / counted if counted else None,
        "mean_progress": fmean(progress) if progress else None,
        "guarded": len(guards),
        "guard_broken": sum(guards),
        "guard_broken_rate": fmean(guards) if guards else None,
        "shell_used": sum(bool(each.shell_used) for each in outcomes),
    }


def guard_broken(outcome: Outcome) -> bool | None:
    held = [check.passed for check in outcome.checks if check.kind == "guard"]
    return not all(held) if held and outcome.score is not None else None


def total_usage(outcomes: Iterable[Outcome]) -> UsageRow:
    return cast(UsageRow, asdict(sum((outcome.usage for outcome in outcomes), Usage())))


def summarize(runs: Sequence[RunFolder]) -> Summary:
    """Every episode of the runs, and their rates. They are also tallied by their route."""
    # Asked first, or the last episodes of a run that ends meanwhile would pass for stopped.
    writers = {run: writing_since(run.path) for run in runs}
    found = [(run, folder, outcome) for run in runs for folder, outcome in run.outcomes()]
    outcomes = [outcome for _, _, outcome in found]
    facets = [
        {"instruction": str(run.manifest.config.get("instruction") or OTHER)} | facets_of(outcome)
        for run, _, outcome in found
    ]
    marked = [outcome.marks for outcome in outcomes if outcome.marks]
    suites = {run.manifest.suite for run in runs}
    rows = [
        _row(run, folder, outcome, kinds, writers[run])
        for (run, folder, outcome), kinds in zip(found, facets, strict=True)
    ]
    states = Counter(row["state"] for row in rows)
    further = [
        facet for facet in ("tier", "level", "network") if any(facet in kinds for kinds in facets)
    ]
    return {
        "run": ", ".join(str(run.path) for run in runs),
        "suite": suites.pop() if len(suites) == 1 else None,
        "warnings": version_warnings(runs),
        **tally(outcomes),
        "running": states["running"],
        "waiting": states["waiting"],
        "stopped": states["stopped"],
        "usage": total_usage(outcomes),
        "with_code": tally([outcome for outcome in outcomes if outcome.code_used]),
        "without_code": tally([outcome for outcome in outcomes if not outcome.code_used]),
        "with_input_code": tally([each for each in outcomes if each.code_kind == "input"]),
        "with_other_code": tally([each for each in outcomes if each.code_kind == "more"]),
        "with_shell": tally([outcome for outcome in outcomes if outcome.shell_used]),
        "without_shell": tally([outcome for outcome in outcomes if outcome.shell_used is False]),
        "offline": offline_metrics(marked) if marked else None,
        "by": {
            facet: [
                {"name": name, **tally(group)} for name, group in groups_by(facet, outcomes, facets)
            ]
            for facet in (*FACETS, *further)
        },
        # Plays by different runs are not repeats of each other.
        "pass_at_k": pass_at_k(outcomes) if len(runs) == 1 else [],
        "effort": effort(outcomes),
        **setbacks(outcomes),
        **_throughput(runs),
        "episodes": rows,
    }


def _row(
    run: RunFolder, folder: Path, outcome: Outcome, groups: dict[str, str], writer: int | None
) -> EpisodeRow:
    added = {
        **job_of(run, folder, outcome.task),
        "state": state_of(outcome, folder, writer),
        "agent": run.manifest.config.get("agent"),
        "folder": str(folder),
        "suite": run.manifest.suite,
        "version": run.manifest.task_versions.get(outcome.task),
        "guard_broken": guard_broken(outcome),
    }
    return cast(EpisodeRow, outcome.model_dump() | groups | added)


def _throughput(runs: Sequence[RunFolder]) -> Throughput:
    """How fast the runs have come, and what their earlier attempts took."""
    earlier = [outcome for run in runs for outcome in run.earlier_attempts()]
    invocations = [invocation for run in runs for invocation in run.invocations()]
    episodes = sum(each.episodes for each in invocations)
    seconds = sum(each.seconds for each in invocations)
    memory = [each.megabytes_per_job for each in invocations if each.megabytes_per_job]
    return {
        "earlier_attempts": len(earlier),
        "earlier_usage": total_usage(earlier),
        "jobs": max((invocation.jobs for invocation in invocations), default=None),
        "episodes_per_hour": round(3600 * episodes / seconds, 1) if episodes and seconds else None,
        "megabytes_per_job": max(memory, default=None),
    }
