"""`deskwork view`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def view(
    runs: Annotated[
        list[Path] | None,
        Argument(metavar="[RUN]...", help="Run folders, or folders of them. [default: ./runs]"),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 0,
    browser: Annotated[bool, Option(help="Open it in your browser, if there is a screen.")] = True,
) -> None:
    """Watch runs step by step in a browser, and compare them."""
    from deskwork.viewer.library import Library
    from deskwork.viewer.server import Viewer

    viewer = Viewer(Library(runs or [Path("runs")]), port)
    print(f"Viewer: {viewer.url}\nPress Ctrl-C to stop.", flush=True)
    if browser:
        viewer.open_browser()
    viewer.serve()
