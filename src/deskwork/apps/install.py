"""Installing pinned Python packages into the cache, whole or not at all."""

import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from uv import find_uv_bin

from deskwork.core.errors import SetupError
from deskwork.core.paths import cache_home

Tell = Callable[[str], None]

_one_display = threading.Lock()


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
    """Where a pinned list is installed. The folder exists only once it is complete."""
    key = hashlib.sha256(pins.read_bytes() + os.fsencode(base_python())).hexdigest()[:12]
    return cache_home() / "apps" / f"{name}-{key}"


def install(name: str, pins: Path) -> Path:
    """Make a virtual environment from a pinned list, unless the cache has it already."""
    final = location(name, pins)
    if final.exists():
        return final
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with _progress(name) as tell, FileLock(final.parent / f".{name}.lock"):
            if not final.exists():  # Whoever held the lock may have done the work.
                _build(name, pins.resolve(), final, tell)
    except OSError as error:
        raise SetupError(f"Cannot install into {final.parent}: {error}.") from None
    return final


def _build(name: str, pins: Path, final: Path, tell: Tell) -> None:
    for interrupted in final.parent.glob(f".{name}.partial-*"):
        shutil.rmtree(interrupted, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f".{name}.partial-", dir=final.parent) as partial:
        venv = str(Path(partial, name))
        # Relocatable, because it is renamed here and mounted elsewhere in the sandbox. Compiled,
        # because nothing can be cached later on a read-only mount.
        _uv(name, tell, "venv", "--relocatable", "--python", str(base_python()), venv)
        _uv(name, tell, "pip", "sync", "--compile-bytecode", "--python", venv, str(pins))
        Path(venv).rename(final)


def _uv(name: str, tell: Tell, *arguments: str) -> None:
    # setpriv ends the installer along with a harness that is killed.
    tied = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []
    with subprocess.Popen(
        [*tied, find_uv_bin(), *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=cache_home(),  # Away from the settings of whichever project the user is in.
    ) as process:
        said = []
        try:
            for line in process.stdout or ():
                said.append(line)
                tell(line.strip())
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise SetupError(f"Installing {name} failed:\n{''.join(said[-15:])}", "".join(said))


@contextmanager
def _progress(name: str) -> Iterator[Tell]:
    console = Console(stderr=True)
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    live = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with _one_display, live:
        console.print(f"Installing {name} (first use only)", markup=False)
        bar = live.add_task("Starting, or waiting for another install")
        yield lambda line: live.update(bar, description=line[:100])
