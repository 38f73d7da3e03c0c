"""`deskwork report`, and the table that ends a run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from deskwork.cli.options import Json
from deskwork.core.errors import UsageError
from deskwork.runs import wording
from deskwork.runs.wording import judged_line as judged_line

if TYPE_CHECKING:
    from deskwork.store.run_folder import RunFolder


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders. Two are compared.")],
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write one page with charts and screenshots.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row for each episode.")
    ] = None,
    quiet: Annotated[bool, Option("--quiet", help="Name the files, and print no tables.")] = False,
    as_json: Json = False,
) -> None:
    """Show the results of runs, as tables or as one HTML file."""
    from deskwork.cli.output import notes, plain, print_json, say
    from deskwork.runs.comparison import compare
    from deskwork.runs.report import summarize
    from deskwork.runs.spreadsheet import as_csv
    from deskwork.store.files import write
    from deskwork.store.run_folder import RunFolder

    folders = [*{folder.path: folder for folder in map(RunFolder.open, runs)}.values()]
    for file in (html, csv):
        if file and file.is_dir():
            raise UsageError(f"{file} is a folder. Name a file to write.")
    each = [summarize([folder]) for folder in folders]
    comparison = compare(*each) if len(each) == 2 else None
    if as_json:
        whole = each[0] if len(each) == 1 else summarize(folders)
        print_json(whole | ({"comparison": comparison} if comparison else {}))
    elif not quiet:
        for folder, analysis in zip(folders, each, strict=True):
            _print_run(analysis, folder)
            _print_analysis(analysis)
        if comparison:
            _print_comparison(comparison)
    written = []
    if csv:
        write(csv, as_csv(episode for analysis in each for episode in analysis["episodes"]))
        written.append(f"Episodes: {csv.resolve()}")
    if html:
        from deskwork.viewer.report_file import report_file

        write(html, report_file([*zip(folders, each, strict=True)], comparison))
        written.append(f"Report: {html.resolve()}")
    for line in written:
        if as_json:
            notes.print(plain(line), soft_wrap=True)
        else:
            say(line)


def show_report(runs: "list[RunFolder]", as_json: bool) -> dict[str, Any]:
    from deskwork.cli.output import print_json
    from deskwork.runs.report import summarize

    summary = summarize(runs)
    if as_json:
        print_json(summary)
    else:
        for run in runs:
            _print_run(summary if len(runs) == 1 else summarize([run]), run)
    return summary


def _print_run(summary: dict[str, Any], run: "RunFolder") -> None:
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
                wording.notes_on(episode),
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
    if no_model := wording.no_model_line(run.manifest.config.get("agent"), summary):
        say(no_model)
    if subset := wording.subset_line(summary):
        say(subset)
    say(f"Screenshots, steps and logs: {summary['run']}")


def _print_analysis(analysis: dict[str, Any]) -> None:
    from deskwork.cli.output import print_table

    groups = [("all", analysis)] + [
        (f"{facet}: {group['name']}", group)
        for facet, named in analysis["by"].items()
        if len(named) > 1
        for group in named
    ]
    print_table(
        ("Episodes", "Success", "95% interval", "Passed", "Failed", "Errors", "Unscored"),
        (
            (
                label,
                wording.percent(group["success_rate"]),
                wording.interval_words(group),
                *(group[name] for name in ("passed", "failed", "errors", "unscored")),
            )
            for label, group in groups
        ),
    )
    if analysis["pass_at_k"]:
        print_table(
            ("Repeats", "Success", "Problems", "Left out for errors"),
            (
                (f"pass@{row['k']}", wording.percent(row["rate"]), row["problems"], row["left_out"])
                for row in analysis["pass_at_k"]
            ),
        )
    if rows := wording.effort_rows(analysis):
        print_table(("Per episode", "Median", "Mean", "Most", "Total"), rows)


def _print_comparison(comparison: dict[str, Any]) -> None:
    from deskwork.cli.output import print_table, say

    changes = [(way, each) for way in ("mended", "broke") for each in comparison[way]]
    if changes:
        print_table(
            ("Task", "Seed", "Repeat", "In the second run"),
            ((each["task"], each["seed"], each["repeat"], way) for way, each in changes),
        )
    say(
        f"Scored in both runs: {comparison['pairs']}, mended: {len(comparison['mended'])}, "
        f"broke: {len(comparison['broke'])}, episodes left out: {comparison['left_out']}"
    )
    say(wording.comparison_line(comparison))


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


def _status(episode: dict[str, Any]) -> str:
    return f"{episode['status']} (judged)" if judged_line(episode) else str(episode["status"])


def rate_line(tally: dict[str, Any]) -> str:
    scored = tally["passed"] + tally["failed"]
    rate = (
        f"{tally['passed']} of {scored} ({tally['success_rate']:.0%})" if scored else "none scored"
    )
    unscored = f", unscored: {tally['unscored']}" if tally["unscored"] else ""
    judged = f", judged rather than checked: {tally['judged']}" if tally["judged"] else ""
    return f"{rate}, errors: {tally['errors']}{unscored}{judged}"
