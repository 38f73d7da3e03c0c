"""Installing pinned Python packages into the cache."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from deskwork.core.errors import SetupError
from deskwork.provision.cache import Tell, built, place, run_tool
from deskwork.provision.requirements import contents, standalone


@functools.cache
def base_python() -> Path:
    """The interpreter for applications: the system's if it will do, as /usr is mounted anyway."""
    for minor in (11, 12, 13):
        system = Path(f"/usr/bin/python3.{minor}")
        # Debian's minimal Python has the program without most of its library.
        if system.exists() and Path(f"/usr/lib/python3.{minor}/sqlite3").exists():
            return system
    return Path(sys.executable).resolve()


@functools.cache
def python_of(version: str | None) -> Path:
    """The interpreter for packages that work only on this version of Python."""
    if not version or base_python().name == f"python{version}":
        return base_python()
    search = [find_uv_bin(), "python", "find", "--system", "--no-project", version]
    found = subprocess.run(search, capture_output=True, text=True)
    if found.returncode:
        raise SetupError(
            f"Python {version} is missing. Run: {find_uv_bin()} python install {version}"
        )
    return Path(found.stdout.strip()).resolve()


def location(name: str, pins: Path, python: str | None = None) -> Path:
    return place(name, contents(pins), os.fsencode(python_of(python)))


def install(name: str, pins: Path, python: str | None = None) -> Path:
    """Make a virtual environment from a pinned list, unless the cache has it already."""

    def build(venv: Path, tell: Tell) -> None:
        uv = functools.partial(run_tool, name, tell, find_uv_bin())
        # Relocatable, because it is renamed here and mounted elsewhere in the sandbox. Compiled,
        # because nothing can be cached later on a read-only mount.
        uv("venv", "--relocatable", "--python", python_of(python), venv)
        listed = standalone(pins, venv.with_name(f"{name}-sources"))
        uv("pip", "sync", "--compile-bytecode", "--python", venv, listed)

    return built(name, location(name, pins, python), build)
