"""A diagnosis as JSON, with a picture for each failed step."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from deskwork.core.outcome import Outcome, Status
from deskwork.diagnosis.causes import CAUSES, Failure
from deskwork.diagnosis.diagnoser import Findings
from deskwork.diagnosis.picture import draw_failure
from deskwork.diagnosis.schema import Diagnosis, FailedStep, StepsRight, TaskDiagnosis
from deskwork.reports.mind2web_metrics import offline_metrics
from deskwork.reports.schema import OfflineMetrics
from deskwork.reports.summary import tally, total_usage
from deskwork.store.episode_folder import slug
from deskwork.store.files import write_whole
from deskwork.store.run_folder import RunFolder

FORMAT = 1


@dataclass(frozen=True)
class TaskReport:
    """All that is kept of a task's findings, which hold its screens."""

    fields: TaskDiagnosis
    outcomes: dict[str, Outcome]


def report_task(findings: Findings, run: RunFolder) -> TaskReport:
    # A step that fails in several modes for one cause is one failed step.
    alike: dict[tuple[int, str], list[Failure]] = {}
    for failure in findings.failures:
        alike.setdefault((failure.step.number, failure.cause), []).append(failure)
    stem = run.path / "pictures" / slug(f"{findings.task}--seed{findings.seed}")
    failed = [_failed_step(failures, stem) for failures in alike.values()]
    outcomes = findings.outcomes
    fields: TaskDiagnosis = {
        "task": findings.task,
        "seed": findings.seed,
        "online": _status(outcomes.get("online")),
        "with_plan": _status(outcomes.get("with_plan")),
        "told": _steps_right(outcomes.get("told")),
        "offline": _steps_right(outcomes.get("offline")),
        "other_plan_from": findings.other_plan_from,
        "first_wrong_step": next((step for step in failed if not step["doubt"]), None),
        "failed_steps": sorted(failed, key=lambda step: step["step"]),
        "fault": findings.fault,
        "crash": next((o.fault for o in outcomes.values() if o.ending == "agent_crash"), None),
    }
    return TaskReport(fields, outcomes)


def report_all(reports: Sequence[TaskReport], run: RunFolder) -> Diagnosis:
    """The whole diagnosis, which is also written to diagnosis.json."""

    def of(mode: str) -> list[Outcome]:
        return [report.outcomes[mode] for report in reports if mode in report.outcomes]

    def metrics(mode: str) -> OfflineMetrics | None:
        marked = [outcome.marks for outcome in of(mode) if outcome.marks]
        return offline_metrics(marked) if marked else None

    tasks = sorted((report.fields for report in reports), key=lambda t: (t["task"], t["seed"]))
    failed = [step for task in tasks for step in task["failed_steps"]]
    sure = [step["cause"] for step in failed if not step["doubt"]]
    # One episode may stand for two modes.
    played = {id(outcome): outcome for report in reports for outcome in report.outcomes.values()}
    summary: Diagnosis = {
        "format": FORMAT,
        "run": str(run.path),
        "online": tally(of("online")),
        "with_plan": tally(of("with_plan")),
        "told": metrics("told"),
        "offline": metrics("offline"),
        "causes": {cause: sure.count(cause) for cause in CAUSES},
        "doubtful": len(failed) - len(sure),
        "errors": sum(bool(task["fault"]) for task in tasks),
        "usage": total_usage(played.values()),
        "tasks": tasks,
    }
    write_whole(run.path / "diagnosis.json", json.dumps(summary, indent=2).encode())
    return summary


def _failed_step(failures: list[Failure], stem: Path) -> FailedStep:
    shown = next((failure for failure in failures if not failure.doubt), failures[0])
    picture = None
    if shown.taken:
        picture = stem.with_name(f"{stem.name}--step{shown.step.number}-{shown.cause}.png")
        draw_failure(shown, shown.taken, picture)
    return {
        "step": shown.step.number,
        "sentence": shown.step.step.sentence,
        "cause": shown.cause,
        "why": shown.why,
        "modes": [*dict.fromkeys(failure.mode for failure in failures)],
        "expected": str(shown.step.taken),
        "found": str(shown.taken) if shown.taken else None,
        "doubt": shown.doubt,
        "picture": str(picture) if picture else None,
    }


def _status(outcome: Outcome | None) -> Status | None:
    return outcome.status if outcome else None


def _steps_right(outcome: Outcome | None) -> StepsRight | None:
    if not outcome or not outcome.marks:
        return None
    return {"right": sum(mark.success for mark in outcome.marks), "steps": len(outcome.marks)}
