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

    print_table(
        ("Task", "Seed", "Status", "Steps", "Seconds", "Notes"),
        (
            (
                episode["task"],
                episode["seed"],
                plain(episode["status"], STYLES[episode["status"]]),
                episode["steps"],
                f"{episode['seconds']:.1f}",
                _notes(episode),
            )
            for episode in summary["episodes"]
        ),
    )
    say(f"Success: {_rate(summary)}")
    if any(episode["code_used"] for episode in summary["episodes"]):
        say(f"  with code actions: {_rate(summary['with_code'])}")
        say(f"  without them: {_rate(summary['without_code'])}")
    if usage := usage_line(summary["usage"]):
        say(usage)
    if agent in _WITHOUT_A_MODEL:
        say(f"No model was used: {_WITHOUT_A_MODEL[agent]}.")
    say(f"Screenshots, steps and logs: {summary['run']}")


def usage_line(usage: dict[str, Any]) -> str | None:
    cost = "price not known" if usage["cost"] is None else f"${usage['cost']:.4f}"
    tokens = f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"
    return f"Model: {usage['calls']} calls, {tokens}, {cost}" if usage["calls"] else None


def _notes(episode: dict[str, Any]) -> str:
    notes = [episode["fault"]] if episode["fault"] else []
    if episode["ending"] in ("step_limit", "time_limit", "cost_limit", "gave_up", "stopped"):
        notes.append(episode["ending"].replace("_", " "))
    if episode["status"] == "unscored" and episode["answer"]:
        notes.append(episode["answer"])
    notes += [f"not so: {check['name']}" for check in episode["checks"] if not check["passed"]][:2]
    return "; ".join(notes + ["used code"] * episode["code_used"])[:400]


def _rate(tally: dict[str, Any]) -> str:
    scored = tally["passed"] + tally["failed"]
    rate = (
        f"{tally['passed']} of {scored} ({tally['success_rate']:.0%})" if scored else "none scored"
    )
    unscored = f", unscored: {tally['unscored']}" if tally["unscored"] else ""
    return f"{rate}, errors: {tally['errors']}{unscored}"
