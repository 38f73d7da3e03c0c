"""Mind2Web's metrics, from the marks of each task's steps."""

from collections.abc import Collection, Sequence
from statistics import fmean

from deskwork.core.outcome import Mark
from deskwork.reports.schema import OfflineMetrics, StepAverages


def offline_metrics(tasks: Collection[Sequence[Mark]]) -> OfflineMetrics:
    """Macro averages weigh each task alike, as the papers do. Micro averages weigh each step."""
    steps = [mark for marks in tasks for mark in marks]
    micro, each = _averages(steps), [*map(_averages, tasks)]
    misses = [sum(not mark.success for mark in marks) for marks in tasks]
    return {
        "element_accuracy": fmean(task["element_accuracy"] for task in each),
        "operation_f1": fmean(task["operation_f1"] for task in each),
        "step_success": fmean(task["step_success"] for task in each),
        "task_success": fmean(count == 0 for count in misses),
        "task_success_one_miss": fmean(count <= 1 for count in misses),
        "micro": micro,
        "tasks": len(tasks),
        "steps": len(steps),
        "no_positive": sum(not mark.answerable for mark in steps),
    }


def _averages(marks: Sequence[Mark]) -> StepAverages:
    return {
        "element_accuracy": fmean(mark.right_element for mark in marks),
        "operation_f1": fmean(mark.operation_f1 for mark in marks),
        "step_success": fmean(mark.success for mark in marks),
    }
