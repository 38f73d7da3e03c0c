"""`deskwork report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deskwork.cli.options import Json
from deskwork.core.errors import UsageError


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
    from deskwork.cli import tables
    from deskwork.cli.output import notes, plain, print_json, say
    from deskwork.reports.comparison import compare
    from deskwork.reports.spreadsheet import as_csv
    from deskwork.reports.summary import summarize
    from deskwork.reports.versions import version_warnings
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
        print_json({**whole, "comparison": comparison} if comparison else whole)
    elif not quiet:
        for folder, analysis in zip(folders, each, strict=True):
            tables.print_run(analysis, folder)
            tables.print_analysis(analysis)
        if comparison:
            tables.print_comparison(comparison)
    lines = [f"Warning: {warning}" for warning in version_warnings(folders)]
    if csv:
        write(csv, as_csv(episode for analysis in each for episode in analysis["episodes"]))
        lines.append(f"Episodes: {csv.resolve()}")
    if html:
        from deskwork.viewer.report_file import report_file

        write(html, report_file([*zip(folders, each, strict=True)], comparison))
        lines.append(f"Report: {html.resolve()}")
    for line in lines:
        if as_json:
            notes.print(plain(line), soft_wrap=True)
        else:
            say(line)
