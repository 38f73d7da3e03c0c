"""The shape of diagnosis.json."""

from typing import TypedDict

from deskwork.core.outcome import Status
from deskwork.diagnosis.causes import Cause, Mode
from deskwork.reports.schema import OfflineMetrics, Tally, UsageRow


class FailedStep(TypedDict):
    step: int
    sentence: str
    cause: Cause
    why: str
    modes: list[Mode]
    expected: str
    found: str | None
    doubt: str | None
    picture: str | None


class StepsRight(TypedDict):
    right: int
    steps: int


class TaskDiagnosis(TypedDict):
    task: str
    seed: int
    online: Status | None
    with_plan: Status | None
    told: StepsRight | None
    offline: StepsRight | None
    other_plan_from: int | None
    first_wrong_step: FailedStep | None
    failed_steps: list[FailedStep]
    fault: str | None
    crash: str | None


class Diagnosis(TypedDict):
    format: int
    run: str
    online: Tally
    with_plan: Tally
    told: OfflineMetrics | None
    offline: OfflineMetrics | None
    causes: dict[Cause, int]
    doubtful: int
    errors: int
    usage: UsageRow
    tasks: list[TaskDiagnosis]
