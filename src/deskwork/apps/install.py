"""Installing pinned Python packages into the cache."""

import functools
import os
import sys
from pathlib import Path

from uv import find_uv_bin

from deskwork.apps.cache import Tell, built, place, run_tool


@functools.cache
def base_python() -> Path:
    """The interpreter for applications: the system's if it will do, as /usr is mounted anyway."""
    for minor in (11, 12, 13):
        system = Path(f"/usr/bin/python3.{minor}")
        # Debian's minimal Python has the program without most of its library.
        if system.exists() and Path(f"/usr/lib/python3.{minor}/sqlite3").exists():
            return system
    return Path(sys.executable).resolve()


def location(name: str, pins: Path) -> Path:
    return place(name, pins.read_bytes(), os.fsencode(base_python()))


def install(name: str, pins: Path) -> Path:
    """Make a virtual environment from a pinned list, unless the cache has it already."""

    def build(venv: Path, tell: Tell) -> None:
        uv = functools.partial(run_tool, name, tell, find_uv_bin())
        # Relocatable, because it is renamed here and mounted elsewhere in the sandbox. Compiled,
        # because nothing can be cached later on a read-only mount.
        uv("venv", "--relocatable", "--python", base_python(), venv)
        uv("pip", "sync", "--compile-bytecode", "--python", venv, pins.resolve())

    return built(name, location(name, pins), build)
