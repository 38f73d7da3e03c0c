"""`deskwork report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from deskwork.cli.options import Json
from deskwork.core.errors import UsageError

if TYPE_CHECKING:
    from deskwork.store.run_folder import RunFolder


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders. Two are compared.")],
    leaderboard: Annotated[
        bool, Option("--leaderboard", help="Rank the runs' agents, by tier and route.")
    ] = False,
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
    from deskwork.cli.output import notes, plain, say
    from deskwork.reports.spreadsheet import as_csv
    from deskwork.reports.summary import summarize
    from deskwork.store.files import write
    from deskwork.store.run_folder import RunFolder

    folders = [*{folder.path: folder for folder in map(RunFolder.open, runs)}.values()]
    for file in (html, csv):
        if file and file.is_dir():
            raise UsageError(f"{file} is a folder. Name a file to write.")
    warnings = (_rank if leaderboard else _describe)(folders, html, quiet, as_json)
    lines = [f"Warning: {warning}" for warning in warnings]
    if csv:
        write(csv, as_csv(summarize(folders)["episodes"]))
        lines.append(f"Episodes: {csv.resolve()}")
    if html:
        lines.append(f"Report: {html.resolve()}")
    for line in lines:
        if as_json:
            notes.print(plain(line), soft_wrap=True)
        else:
            say(line)


def _describe(runs: "list[RunFolder]", html: Path | None, quiet: bool, as_json: bool) -> list[str]:
    from deskwork.cli import tables
    from deskwork.cli.output import print_json
    from deskwork.reports.comparison import compare
    from deskwork.reports.summary import summarize
    from deskwork.store.files import write

    each = [summarize([run]) for run in runs]
    whole = each[0] if len(each) == 1 else summarize(runs)
    comparison = compare(*each) if len(each) == 2 else None
    if as_json:
        print_json({**whole, "comparison": comparison} if comparison else whole)
    elif not quiet:
        if len(runs) > 1:
            tables.print_together(whole, runs)
        for run, analysis in zip(runs, each, strict=True):
            if len(runs) > 1:
                tables.print_heading(run)
            tables.print_run(analysis, run)
            tables.print_analysis(analysis)
        if comparison:
            tables.print_comparison(comparison)
    if html:
        from deskwork.viewer.report_file import report_file

        write(html, report_file([*zip(runs, each, strict=True)], comparison, whole))
    return whole["warnings"]


def _rank(runs: "list[RunFolder]", html: Path | None, quiet: bool, as_json: bool) -> list[str]:
    from deskwork.cli.leaderboard import print_leaderboard
    from deskwork.cli.output import print_json
    from deskwork.reports.leaderboard import leaderboard
    from deskwork.store.files import write

    found = leaderboard(runs)
    if as_json:
        print_json(found)
    elif not quiet:
        print_leaderboard(found)
    if html:
        from deskwork.viewer.report_file import leaderboard_file

        write(html, leaderboard_file(found))
    return found["warnings"]
