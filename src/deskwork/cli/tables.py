"""Results as the terminal shows them."""

from collections.abc import Iterator

from deskwork.cli.output import STYLES, plain, print_json, print_table, say
from deskwork.reports import text as wording
from deskwork.reports.entrants import entrants_of
from deskwork.reports.schema import (
    Change,
    Comparison,
    EpisodeRow,
    OfflineMetrics,
    StepAverages,
    Summary,
    Tally,
    UsageRow,
)
from deskwork.reports.summary import summarize
from deskwork.store.run_folder import RunFolder


def show_report(run: RunFolder, as_json: bool) -> Summary:
    summary = summarize([run])
    if as_json:
        print_json(summary)
    else:
        print_run(summary, run)
    return summary


def print_heading(run: RunFolder) -> None:
    say(f"\nRun {run.path.name}")


def print_run(summary: Summary, run: RunFolder) -> None:
    print_table(
        ("Task", "Seed", "Status", "Steps", "Seconds", "Notes"),
        (
            (
                episode["task"],
                episode["seed"],
                plain(_status(episode), _style(episode)),
                episode["steps"] if wording.has_finished(episode) else "",
                f"{episode['seconds']:.1f}" if wording.has_finished(episode) else "",
                "; ".join(filter(None, [wording.job_words(episode), wording.notes_on(episode)])),
            )
            for episode in summary["episodes"]
        ),
    )
    if summary["offline"]:
        print_offline(summary["offline"])
    _print_figures(summary)
    for line in _progress_lines(summary):
        say(line)
    if no_model := wording.no_model_line(run.manifest.config.get("agent"), summary):
        say(no_model)
    if subset := wording.subset_line(summary):
        say(subset)
    if summary["suite"]:
        say(f"Version of the task set: {summary['suite']}")
    say(f"Screenshots, steps and logs: {summary['run']}")


def print_together(summary: Summary, runs: list[RunFolder]) -> None:
    say(wording.together_line(summary, len(runs), len(entrants_of(runs))))
    _print_figures(summary)
    if summary["interval"]:
        say(f"95% interval of that success: {wording.interval_words(summary)}")


def _print_figures(summary: Summary) -> None:
    say(f"Success: {rate_line(summary)}")
    if summary["errors"]:
        counted = "error and unfinished episode" if summary["unfinished"] else "error"
        say(f"  with every {counted} as a failure: {_rate_with_errors(summary)}")
    for route, tally in wording.routes(summary):
        say(f"  {route}: {rate_line(tally)}")
    for line in _credit_lines(summary):
        say(line)
    if usage := usage_line(summary["usage"]):
        say(usage)


def _progress_lines(summary: Summary) -> Iterator[str]:
    if words := wording.unfinished_words(summary):
        yield f"Not finished: {words}"
    if count := summary["earlier_attempts"]:
        cost = summary["earlier_usage"]["cost"]
        spent = f", which cost ${cost:.4f} more" if cost else ""
        yield f"Earlier attempts, kept in attempts/ and not counted: {count:,}{spent}"
    if rate := summary["episodes_per_hour"]:
        memory = f", {size:,} MB for each" if (size := summary["megabytes_per_job"]) else ""
        yield f"Throughput: {rate:,.0f} episodes an hour; jobs: {summary['jobs']}{memory}"


def print_analysis(analysis: Summary) -> None:
    groups: list[tuple[str, Tally]] = [("all", analysis)]
    groups += [
        (f"{facet}: {group['name']}", group)
        for facet, named in analysis["by"].items()
        if len(named) > 1
        for group in named
    ]
    counts = ["Passed", "Failed", "Errors", "Unscored"]
    print_table(
        ["Episodes", "Success", "95% interval", *counts]
        + ["Unfinished"] * bool(analysis["unfinished"]),
        (
            (
                label,
                wording.percent(group["success_rate"]),
                wording.interval_words(group),
                *(group["passed"], group["failed"], wording.faults(group), group["unscored"]),
                *[group["unfinished"]] * bool(analysis["unfinished"]),
            )
            for label, group in groups
        ),
    )
    # Otherwise this table would only repeat the success rates.
    if (
        analysis["errors"]
        or analysis["guarded"]
        or analysis["mean_progress"] != analysis["success_rate"]
    ):
        print_table(
            ("Episodes", "Errors as failures", "Mean progress", "Guard broken"),
            (
                (
                    label,
                    wording.percent(group["success_rate_with_errors"]),
                    wording.percent(group["mean_progress"]),
                    wording.guard_words(group),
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


def print_comparison(comparison: Comparison) -> None:
    changes = [("mended", each) for each in comparison["mended"]]
    changes += [("broke", each) for each in comparison["broke"]]
    if changes:
        print_table(
            ("Task", "Seed", "Repeat", "In the second run"),
            ((_subject(each), each["seed"], each["repeat"], way) for way, each in changes),
        )
    say(
        f"Scored in both runs: {comparison['pairs']}, mended: {len(comparison['mended'])}, "
        f"broke: {len(comparison['broke'])}, episodes left out: {comparison['left_out']}"
    )
    say(wording.comparison_line(comparison))


def _subject(change: Change) -> str:
    return f"{change['task']}: {change['goal'][:40]}" if change["goal"] else change["task"]


def usage_line(usage: UsageRow) -> str | None:
    cost = "price not known" if usage["cost"] is None else f"${usage['cost']:.4f}"
    cached = f" ({usage['cached_tokens']:,} cached)" if usage["cached_tokens"] else ""
    tokens = f"{usage['input_tokens']:,} tokens in{cached}, {usage['output_tokens']:,} out"
    return f"Model: {usage['calls']} calls, {tokens}, {cost}" if usage["calls"] else None


def print_offline(metrics: OfflineMetrics) -> None:
    print_table(
        ("", "Element accuracy", "Operation F1", "Step success"),
        [
            ("Macro (by task)", *_averages(metrics)),
            ("Micro (by step)", *_averages(metrics["micro"])),
        ],
    )
    say(
        f"Task success: {metrics['task_success']:.1%} with no miss, "
        f"{metrics['task_success_one_miss']:.1%} with at most one"
    )
    say(
        f"Tasks: {metrics['tasks']}, steps: {metrics['steps']}, steps with no positive "
        f"candidate, which count as zero: {metrics['no_positive']}"
    )


def _rate_with_errors(tally: Tally) -> str:
    counted = tally["passed"] + tally["failed"] + tally["errors"]
    return f"{tally['passed']} of {counted} ({wording.percent(tally['success_rate_with_errors'])})"


def _credit_lines(tally: Tally) -> Iterator[str]:
    if tally["mean_progress"] is not None:
        yield f"Mean progress: {wording.percent(tally['mean_progress'])}"
    if tally["guarded"]:
        share = wording.percent(tally["guard_broken_rate"])
        yield f"Episodes that broke a guard: {wording.guard_words(tally)} ({share})"


def _averages(row: StepAverages) -> list[str]:
    shares = row["element_accuracy"], row["operation_f1"], row["step_success"]
    return [f"{share:.1%}" for share in shares]


def _style(episode: EpisodeRow) -> str:
    return STYLES[episode["status"]] if wording.has_finished(episode) else "dim"


def _status(episode: EpisodeRow) -> str:
    if not wording.has_finished(episode):
        return episode["state"]
    if episode["status"] == "failed" and episode["progress"]:
        return f"failed ({wording.percent(episode['progress'])} done)"
    return f"{episode['status']} (judged)" if wording.judged_line(episode) else episode["status"]


def rate_line(tally: Tally) -> str:
    scored = tally["passed"] + tally["failed"]
    share = wording.percent(tally["success_rate"])
    rate = f"{tally['passed']} of {scored} ({share})" if scored else "none scored"
    unscored = f", unscored: {tally['unscored']}" if tally["unscored"] else ""
    judged = f", judged rather than checked: {tally['judged']}" if tally["judged"] else ""
    unfinished = f", unfinished: {tally['unfinished']}" if tally["unfinished"] else ""
    return f"{rate}, errors: {wording.faults(tally)}{unfinished}{unscored}{judged}"
