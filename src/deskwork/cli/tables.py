"""Results as the terminal shows them."""

from typing import Any

from deskwork.cli.output import STYLES, plain, print_json, print_table, say
from deskwork.cli.progress import progress_lines
from deskwork.reports import text as wording
from deskwork.reports.summary import summarize
from deskwork.store.run_folder import RunFolder


def show_report(runs: list[RunFolder], as_json: bool) -> dict[str, Any]:
    summary = summarize(runs)
    if as_json:
        print_json(summary)
    else:
        for run in runs:
            print_run(summary if len(runs) == 1 else summarize([run]), run)
    return summary


def print_run(summary: dict[str, Any], run: RunFolder) -> None:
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


def print_analysis(analysis: dict[str, Any]) -> None:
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


def print_comparison(comparison: dict[str, Any]) -> None:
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
    return (
        f"{episode['status']} (judged)" if wording.judged_line(episode) else str(episode["status"])
    )


def rate_line(tally: dict[str, Any]) -> str:
    scored = tally["passed"] + tally["failed"]
    rate = (
        f"{tally['passed']} of {scored} ({tally['success_rate']:.0%})" if scored else "none scored"
    )
    unscored = f", unscored: {tally['unscored']}" if tally["unscored"] else ""
    judged = f", judged rather than checked: {tally['judged']}" if tally["judged"] else ""
    return f"{rate}, errors: {tally['errors']}{unscored}{judged}"
