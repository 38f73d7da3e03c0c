"""`deskwork report`, and the table that ends a run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from deskwork.cli.options import Json

if TYPE_CHECKING:
    from deskwork.store.run_folder import RunFolder

_WITHOUT_A_MODEL = {
    "follow": "follow reads the instruction's numbered steps and finds each target by its words",
    "reference": "reference replays each task's own solution",
    "noop": "noop does nothing",
    "crawler": "crawler follows links at random",
}


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    as_json: Json = False,
) -> None:
    """Show the results of runs."""
    from deskwork.store.run_folder import RunFolder

    folders = {folder.path: folder for folder in map(RunFolder.open, runs)}
    show_report([*folders.values()], as_json)


def show_report(runs: "list[RunFolder]", as_json: bool) -> dict[str, Any]:
    from deskwork.cli.output import print_json
    from deskwork.runs.report import summarize

    summary = summarize(runs)
    if as_json:
        print_json(summary)
    else:
        for run in runs:
            _print_run(summarize([run]), str(run.manifest.config.get("agent")))
    return summary


def _print_run(summary: dict[str, Any], agent: str) -> None:
    from deskwork.cli.output import STYLES, plain, print_table, say
    from deskwork.cli.progress import progress_lines

    print_table(
        ("Task", "Seed", "Status", "Steps", "Seconds", "Notes"),
        (
            (
                episode["task"],
                episode["seed"],
                plain(_status(episode), STYLES[episode["status"]]),
                episode["steps"],
                f"{episode['seconds']:.1f}",
                _notes(episode),
            )
            for episode in summary["episodes"]
        ),
    )
    if summary["offline"]:
        print_offline(summary["offline"])
    say(f"Success: {rate_line(summary)}")
    if any(episode["code_used"] for episode in summary["episodes"]):
        say(f"  with code actions: {rate_line(summary['with_code'])}")
        say(f"  without them: {rate_line(summary['without_code'])}")
    if usage := usage_line(summary["usage"]):
        say(usage)
    for line in progress_lines(summary):
        say(line)
    if agent in _WITHOUT_A_MODEL:
        say(
            f"No model was used{' to act' if summary['judged'] else ''}: {_WITHOUT_A_MODEL[agent]}."
        )
    say(f"Screenshots, steps and logs: {summary['run']}")


def usage_line(usage: dict[str, Any]) -> str | None:
    cost = "price not known" if usage["cost"] is None else f"${usage['cost']:.4f}"
    tokens = f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"
    return f"Model: {usage['calls']} calls, {tokens}, {cost}" if usage["calls"] else None


def print_offline(metrics: dict[str, Any]) -> None:
    from deskwork.cli.output import print_table, say

    names = ("element_accuracy", "operation_f1", "step_success")
    rows = {"Macro (by task)": metrics, "Micro (by step)": metrics["micro"]}
    print_table(
        ("", "Element accuracy", "Operation F1", "Step success"),
        ((label, *(f"{row[name]:.1%}" for name in names)) for label, row in rows.items()),
    )
    say(
        f"Task success: {metrics['task_success']:.1%} with no miss, "
        f"{metrics['task_success_one_miss']:.1%} with at most one"
    )
    say(
        f"Tasks: {metrics['tasks']}, steps: {metrics['steps']}, steps with no positive "
        f"candidate, which count as zero: {metrics['no_positive']}"
    )


def judged_line(episode: dict[str, Any]) -> str | None:
    if not episode["judged_by"] or episode["score"] is None:
        return None
    judge = "a person" if episode["judged_by"] == "person" else episode["judged_by"]
    return f"Judged {episode['status']} by {judge}. {episode['judgement']}".strip()


def _status(episode: dict[str, Any]) -> str:
    return f"{episode['status']} (judged)" if judged_line(episode) else str(episode["status"])


def _notes(episode: dict[str, Any]) -> str:
    notes = [note for note in (episode["fault"], judged_line(episode)) if note]
    if episode["ending"] in ("step_limit", "time_limit", "cost_limit", "gave_up", "stopped"):
        notes.append(episode["ending"].replace("_", " "))
    if episode["status"] == "unscored" and episode["answer"]:
        notes.append(episode["answer"])
    unmet = [check for check in episode["checks"] if not check["passed"]][:2]
    if episode["marks"]:
        notes += [f"{check['found']} of {check['expected']} steps right" for check in unmet]
    else:
        notes += [f"not so: {check['name']}" for check in unmet]
    return "; ".join(notes + ["used code"] * episode["code_used"])[:400]


def rate_line(tally: dict[str, Any]) -> str:
    scored = tally["passed"] + tally["failed"]
    rate = (
        f"{tally['passed']} of {scored} ({tally['success_rate']:.0%})" if scored else "none scored"
    )
    unscored = f", unscored: {tally['unscored']}" if tally["unscored"] else ""
    judged = f", judged rather than checked: {tally['judged']}" if tally["judged"] else ""
    return f"{rate}, errors: {tally['errors']}{unscored}{judged}"
