"""Finding, raising and waiting for windows."""

import sys
from collections.abc import Callable
from contextlib import suppress

from programs import wait_for

sys.path.append("/opt/init")
from guest import RefusedError, display


def of_kind(kind: str) -> list[int]:
    """From the bottom up."""
    return [window["id"] for window in display.windows() if _kind(window) == kind]


def _kind(window: dict) -> str | None:
    if window["popup"] or window["owner"]:
        return None
    program = window["program"].lower()
    if "chrom" in program:
        # A page that has a window to itself is named after its host.
        return "editor" if window["instance"].startswith("localhost") else "browser"
    return "calc" if "office" in program else program.removeprefix("lx")


def opened_by(opening: Callable[[], object], kind: str) -> int:
    """Wait for the new window, so that windows stack in the order in which they were asked for."""
    before = set(of_kind(kind))
    opening()
    window = wait_for(lambda: set(of_kind(kind)) - before, f"the {kind}'s window").pop()
    display.maximize(window)
    bring_forward(window)
    return window


def bring_forward(window: int) -> None:
    with suppress(RefusedError):  # Another window may have opened meanwhile.
        display.activate(window)
