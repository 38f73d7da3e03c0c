"""Driving an episode from a shell. It lives in a process of its own between the commands."""

import json
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deskwork.core.errors import DeskworkError, Fault, UsageError
from deskwork.core.options import EnvOptions, Limits
from deskwork.host.paths import cache_home

Reply = dict[str, Any]

MAX_ACTION_BYTES = 4 << 20


class Order(BaseModel):
    task: str
    seed: int
    options: EnvOptions
    limits: Limits
    out: Path | None
    image_edge: int | None = None


def start(name: str, order: Order) -> Reply:
    folder_of(name)
    with tempfile.TemporaryFile() as log:
        daemon = subprocess.Popen(
            [sys.executable, "-m", "deskwork.interop.shell.daemon", name, order.model_dump_json()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        )
        try:
            line = daemon.stdout.readline() if daemon.stdout else b""
        except BaseException:
            daemon.kill()
            raise
        if not line:
            log.seek(0)
            raise Fault("harness", f"the episode did not start: {log.read()[-2000:].decode()}")
    return _answer(line)


def ask(name: str, command: str, **arguments: Any) -> Reply:
    """Send a command to the episode of this name. Once it is over, any command gets its result."""
    if len(json.dumps(arguments)) > MAX_ACTION_BYTES:
        raise UsageError(f"The action is too long: the limit is {MAX_ACTION_BYTES >> 20} MB.")
    file = folder_of(name) / "state.json"
    with suppress(OSError, ValueError, KeyError), socket.socket(socket.AF_UNIX) as line:
        state = json.loads(file.read_bytes())
        line.connect(state["socket"])
        request = {"token": state["token"], "command": command, **arguments}
        line.sendall(json.dumps(request).encode() + b"\n")
        reply = line.makefile("rb").readline()
        json.loads(reply)
        return _answer(reply)
    with suppress(OSError, ValueError, KeyError):
        return dict(json.loads(file.read_bytes())["result"])
    raise UsageError(
        f"No episode named {name!r} is under way. Begin with: deskwork drive start TASK"
    )


def _answer(line: bytes) -> Reply:
    reply = dict(json.loads(line))
    if "refused" in reply:
        raise (UsageError if reply["usage"] else DeskworkError)(reply["refused"])
    return reply


def folder_of(name: str) -> Path:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UsageError(f"A name is up to 64 letters, digits and dashes, not {name[:80]!r}.")
    folder = cache_home() / "drive" / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
