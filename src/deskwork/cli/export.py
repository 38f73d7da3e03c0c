"""`deskwork export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deskwork.cli.options import Json


def export(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    out: Annotated[Path, Option(metavar="PATH", help="The Parquet file, or for ATIF the folder.")],
    atif: Annotated[bool, Option("--atif", help="Write every episode as ATIF instead.")] = False,
    as_json: Json = False,
) -> None:
    """Write the passed episodes of runs as Multimodal-Mind2Web records."""
    from deskwork.cli.output import print_json, say
    from deskwork.interop.atif import export_atif
    from deskwork.runs import export as exporting
    from deskwork.store.run_folder import RunFolder

    if atif:
        files = export_atif([*map(RunFolder.open, runs)], out)
        if as_json:
            print_json([*map(str, files)])
        else:
            say(f"Wrote {len(files)} trajectories to {out}.")
        return
    exported = exporting.export([*map(RunFolder.open, runs)], out)
    if as_json:
        print_json(vars(exported))
        return
    say(f"Wrote {exported.file}. Tasks: {exported.tasks}, steps: {exported.steps}.")
    for reason, count in exported.left_out.items():
        say(f"Left out: {reason}: {count}")
