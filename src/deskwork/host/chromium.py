"""Finding Chromium, and the flags that keep it quiet, for the host and the sandbox alike."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from deskwork.core.errors import SetupError
from deskwork.host.paths import cache_home

QUIET_FLAGS = (
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--disable-smooth-scrolling",
    "--no-pings",
    "--password-store=basic",
    "--use-mock-keychain",
)
# Chromium reads only the last --disable-features flag, so callers add theirs to this list.
QUIET_FEATURES = (
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    # Each of these keeps a renderer alive that no page uses.
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
)

# Real executables come first: Debian's launcher script adds API keys and extensions.
_PLACES = (
    "/usr/lib/chromium/chromium",
    "/opt/google/chrome/chrome",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


def find_chromium() -> Path:
    """The browser that `DESKWORK_CHROMIUM` names, the system's, or the one `setup` fetched."""
    if chosen := os.environ.get("DESKWORK_CHROMIUM"):
        if found := shutil.which(chosen):
            return Path(found).resolve()
        raise SetupError(f"DESKWORK_CHROMIUM is {chosen!r}, which is not a program.")
    fetched = sorted(cache_home().glob("chromium/chromium-*/chrome-linux*/chrome"))
    for place in (*_PLACES, *map(str, fetched)):
        if (found := shutil.which(place)) and not _is_snap(Path(found)):
            return Path(found).resolve()
    raise SetupError(
        "Chromium was not found. Run `deskwork setup desktop`, or set DESKWORK_CHROMIUM to a "
        "Chromium or Chrome that is not a snap."
    )


def _is_snap(program: Path) -> bool:
    """Ubuntu's Chromium is a snap, which cannot start in a sandbox or use a private profile."""
    with program.open("rb") as file:
        head = file.read(4096)
    return program.resolve().name == "snap" or (head.startswith(b"#!") and b"/snap/" in head)


@functools.cache
def chromium_version() -> dict[str, str]:
    """The browser's version, in the form that run folders keep."""
    said = subprocess.run(
        [find_chromium(), "--version"], capture_output=True, text=True, timeout=60
    )
    number = re.search(r"\d+(\.\d+)+", said.stdout)
    return {"chromium": number[0]} if number else {}
