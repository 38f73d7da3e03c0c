"""Installing programs that only conda-forge has, or that would start a service from Debian."""

import platform
from pathlib import Path

from deskwork.host.paths import cache_home
from deskwork.provision.cache import built, place, run_tool
from deskwork.provision.pip import install

_HERE = Path(__file__).parent


def conda_location(name: str, pins: Path) -> Path:
    return place(name, pins.read_bytes(), platform.machine().encode())


def install_conda(name: str, pins: Path) -> Path:
    """Install a pinned list so that it works when mounted at /opt/NAME."""
    final = conda_location(name, pins)
    if final.exists():
        return final
    # The installer is large and few applications need it, so it too comes on first use.
    python = install("conda-installer", _HERE / "requirements.txt") / "bin/python"
    fetch: list[str | Path] = [python, "-I", _HERE / "fetch.py", pins.resolve(), f"/opt/{name}"]
    return built(
        name, final, lambda to, tell: run_tool(name, tell, *fetch, to, cache_home() / "conda")
    )
