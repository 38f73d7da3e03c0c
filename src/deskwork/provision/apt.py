"""The system packages that applications need: which are missing, and installing them."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from uv import find_uv_bin

from deskwork.core.errors import SetupError
from deskwork.host.chromium import find_chromium
from deskwork.host.fitness import USE_CONTAINER
from deskwork.host.paths import cache_home
from deskwork.provision.catalog import DESKTOP, App

# Ubuntu packages Chromium only as a snap, so there Playwright's build is fetched instead.
_PLAYWRIGHT = "playwright==1.66.1"
_CHROMIUM_LIBRARIES = ("libnss3", "libgbm1", "libasound2t64", "libxdamage1")


def missing_packages(apps: Iterable[App]) -> list[str]:
    missing = []
    for app in apps:
        missing += [package for package, proof in app.system.items() if not proof.exists()]
        if app.name == DESKTOP and not _has_chromium():
            missing += _CHROMIUM_LIBRARIES if _is_ubuntu() else ["chromium"]
    # It comes with the others, but is not worth asking for root: conda-forge has it too.
    return [] if {*missing} == {"bubblewrap"} else list(dict.fromkeys(missing))


def require_packages(apps: list[App]) -> None:
    if missing := missing_packages(apps):
        _require_apt(missing)
        raise SetupError(
            f"System packages are missing: {', '.join(missing)}. Run `deskwork setup "
            f"{' '.join(app.name for app in apps)}`, or: sudo apt-get install {' '.join(missing)}"
        )


def install_packages(packages: list[str]) -> None:
    _require_apt(packages)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    _run([*as_root, "sh", str(Path(__file__).with_name("install_packages.sh")), *packages])
    if _is_ubuntu() and not _has_chromium():
        place = f"PLAYWRIGHT_BROWSERS_PATH={cache_home() / 'chromium'}"
        playwright = ["env", place, find_uv_bin(), "tool", "run", _PLAYWRIGHT]
        _run([*playwright, "install", "--no-shell", "chromium"])


def _require_apt(packages: list[str]) -> None:
    if not shutil.which("apt-get"):
        raise SetupError(
            f"There is no apt-get here to install {', '.join(packages)}. {USE_CONTAINER}"
        )


def _run(command: list[str]) -> None:
    try:
        # Our own input and output may be an MCP client's.
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.__stderr__, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise SetupError(f"This failed; run it as root: {shlex.join(command)}") from None


def _has_chromium() -> bool:
    try:
        find_chromium()
    except SetupError:
        if os.environ.get("DESKWORK_CHROMIUM"):
            raise  # No package mends a wrong setting.
        return False
    return True


def _is_ubuntu() -> bool:
    try:
        return platform.freedesktop_os_release().get("ID") == "ubuntu"
    except OSError:
        return False
