"""`deskwork diagnose`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from typer import Context, Exit

from deskwork.cli import agent_options as shared
from deskwork.cli.flags import OptionsCommand
from deskwork.cli.options import Jobs, Json, Out, Seeds, Split, Tasks, Yes

if TYPE_CHECKING:
    from deskwork.diagnosis.report import TaskReport
    from deskwork.diagnosis.schema import Diagnosis, FailedStep, StepsRight, TaskDiagnosis
    from deskwork.reports.schema import OfflineMetrics
    from deskwork.suites.entry import Entry

_CAVEAT = (
    "Steps are compared with one reference solution. Another valid plan (another order, a shortcut "
    "for a menu, other code that works) counts as wrong offline, and as the first wrong step of an "
    "online episode that fails later on."
)


class DiagnoseCommand(OptionsCommand):
    takes = ("AgentOptions", "EnvOptions", "network", "max_steps", "max_seconds", "max_cost")
    without = ("actions", "code")


def diagnose(
    context: Context,
    tasks: Tasks,
    agent: shared.AgentName = None,
    seed: Seeds = None,
    jobs: Jobs = None,
    out: Out = None,
    config: shared.Config = None,
    yes: Yes = False,
    as_json: Json = False,
    split: Split = None,
) -> None:
    """Find out whether an agent fails at planning, grounding or acting."""
    from deskwork.cli.commands.setup import offer_packages_for
    from deskwork.cli.consent import with_consent
    from deskwork.cli.output import print_json, stdout_kept_clear
    from deskwork.cli.progress import live_progress
    from deskwork.diagnosis.diagnoser import Diagnoser, with_references
    from deskwork.diagnosis.report import report_all, report_task
    from deskwork.runs.pool import Pool, default_jobs
    from deskwork.suites.selection import select

    def examine(entry: "Entry", seed: int) -> "TaskReport":
        return report_task(diagnoser.examine(entry, seed), diagnoser.run)

    with stdout_kept_clear():
        entries = with_references(select(tasks, split))
        # A piece of code cannot be compared with a step.
        settings = shared.read_settings(context, code=False)
        entries, options = with_consent(entries, settings.env_options)
        settings = replace(settings, env_options=options)
        settings.check(entries)
        offer_packages_for(entries, yes)
        asks = settings.needs_terminal(entries)
        pool = Pool(1 if asks else jobs or default_jobs())
        diagnoser = Diagnoser(entries, settings, out, pool)
        work = [partial(examine, entry, seed) for entry in entries for seed in settings.seeds]
        reports = []
        with live_progress(pool, len(work), animated=not asks) as finished, pool:
            for report in pool.each(work):
                reports.append(report)
                # It is stored each time, so that Ctrl-C loses little.
                summary = report_all(reports, diagnoser.run)
                status = "error" if report.fields["fault"] else str(report.fields["online"])
                finished(status, status, "{task}, seed {seed}".format_map(report.fields))
    if as_json:
        print_json(summary)
    else:
        _print_diagnosis(summary)
    if summary["errors"]:
        raise Exit(1)


def _print_diagnosis(summary: "Diagnosis") -> None:
    from deskwork.cli.output import print_table, say
    from deskwork.cli.tables import rate_line, usage_line

    print_table(
        ("Task", "Seed", "Online", "With the plan", "Told each step", "Offline", "Notes"),
        (
            (
                task["task"],
                task["seed"],
                task["online"] or "",
                task["with_plan"] or "",
                _steps_right(task["told"]),
                _steps_right(task["offline"]),
                _notes(task),
            )
            for task in summary["tasks"]
        ),
    )
    for task in summary["tasks"]:
        if step := task["first_wrong_step"]:
            _print_step(f"{task['task']}, seed {task['seed']}", step)
    say(f"Online, as it is:      {rate_line(summary['online'])}")
    say(f"Online, with the plan: {rate_line(summary['with_plan'])}")
    say(f"Offline, told a step:  {_offline_rate(summary['told'])}")
    say(f"Offline, as it is:     {_offline_rate(summary['offline'])}")
    causes = ", ".join(f"{cause} {count}" for cause, count in summary["causes"].items())
    say(f"Failed steps: {causes}. Not counted, as they may be valid: {summary['doubtful']}.")
    say(_CAVEAT)
    if usage := usage_line(summary["usage"]):
        say(usage)
    say(f"Every failed step, with pictures: {summary['run']}/diagnosis.json")


def _print_step(subject: str, step: "FailedStep") -> None:
    from deskwork.cli.output import say
    from deskwork.prompting import one_line

    say(f"{subject}: first wrong at step {step['step']} ({', '.join(step['modes'])})")
    lines = {
        "Step": step["sentence"],
        "Reference": step["expected"],
        "Agent": step["found"] or "(no action)",
        "Cause": f"{step['cause']}. {step['why']}",
    }
    for label, words in lines.items():
        say(f"  {label + ':':<11}{one_line(words, 300)}")
    say(f"  Picture:   {step['picture']}\n" if step["picture"] else "")


def _notes(task: "TaskDiagnosis") -> str:
    notes = [task["fault"], task["crash"]]
    if step := task["first_wrong_step"]:
        notes.append(f"{step['cause']} at step {step['step']}")
    if task["other_plan_from"]:
        notes.append(f"passed by another plan, from step {task['other_plan_from']}")
    return "; ".join(filter(None, notes))[:400]


def _steps_right(counts: "StepsRight | None") -> str:
    return "{right} of {steps} steps".format_map(counts) if counts else ""


def _offline_rate(metrics: "OfflineMetrics | None") -> str:
    from deskwork.reports.text import percent

    if not metrics:
        return "none scored"
    return (
        f"{percent(metrics['task_success'])} of tasks with no miss, "
        f"{percent(metrics['task_success_one_miss'])} with at most one, "
        f"{percent(metrics['micro']['step_success'])} of steps"
    )
