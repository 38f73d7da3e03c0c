"""What the stand-ins share: the two ways to fail, and starting programs that stay."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# The harness sets this variable, to a file's path, for the commands of set-up and checkers.
REFUSALS = "STANDIN_REFUSALS"
RUNTIME = Path("/run/user/1000")
START_SECONDS = 240


class CannotError(Exception):
    """The real command would have done it, and its stand-in cannot."""


class FailedError(Exception):
    """The real command would have failed too."""


def start(
    command: list[str],
    env: Mapping[str, str] = os.environ,
    cwd: Path | str | None = None,
    log: Path | str = os.devnull,
) -> subprocess.Popen[bytes]:
    """Start a program that outlives its caller, and holds none of its pipes open."""
    with Path(log).open("ab") as output:
        return subprocess.Popen(
            command,
            env={name: value for name, value in env.items() if name != REFUSALS},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def wait_for(
    ready: Callable[[], T | None], what: str, seconds: float = START_SECONDS, pause: float = 0.1
) -> T:
    deadline = time.monotonic() + seconds
    while not (found := ready()):
        if time.monotonic() > deadline:
            raise CannotError(f"{what} did not come up within {seconds:g} s")
        time.sleep(pause)
    return found


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
