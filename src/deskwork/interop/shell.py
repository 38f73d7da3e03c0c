"""Driving an episode from a shell. It lives in a process of its own between the commands."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from deskwork.core.errors import DeskworkError, Fault, UsageError
from deskwork.core.options import EnvOptions, Limits
from deskwork.host.paths import cache_home

Reply = dict[str, Any]

MAX_ACTION_BYTES = 4 << 20
# Set for a program that a run has started as its agent.
DRIVE_URL = "DESKWORK_DRIVE_URL"


class Order(BaseModel):
    task: str
    seed: int
    options: EnvOptions
    limits: Limits
    out: Path | None
    image_edge: int | None = None


def start(name: str, order: Order) -> Reply:
    folder_of(name)
    # pydantic's own JSON would make null of a time limit that is infinite.
    written = json.dumps(order.model_dump(mode="json"))
    with tempfile.TemporaryFile() as log:
        daemon = subprocess.Popen(
            [sys.executable, "-m", "deskwork.server.daemon", name, written],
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
            why = log.read().decode(errors="replace")[-2000:]
            raise Fault("harness", f"the episode did not start: {why}")
    return _answer(line)


def ask(name: str, command: str, **arguments: Any) -> Reply:
    """Send a command to the episode of this name. Once it is over, any command gets its result."""
    if len(json.dumps(arguments)) > MAX_ACTION_BYTES:
        raise UsageError(f"The action is too long: the limit is {MAX_ACTION_BYTES >> 20} MB.")
    body = json.dumps({"command": command, **arguments})
    if url := os.environ.get(DRIVE_URL):
        try:
            return _answer(_post(HTTPConnection(urlsplit(url).netloc), urlsplit(url).path, body))
        except (OSError, HTTPException) as error:
            raise DeskworkError(f"The run's episode cannot be reached: {error}") from None
    file = folder_of(name) / "state.json"
    with suppress(OSError, HTTPException, KeyError), socket.socket(socket.AF_UNIX) as line:
        state, connection = json.loads(file.read_bytes()), HTTPConnection("localhost")
        line.connect(state["socket"])
        connection.sock = line
        return _answer(_post(connection, f"/{state['token']}/drive", body))
    with suppress(OSError, ValueError, KeyError):
        return dict(json.loads(file.read_bytes())["result"])
    raise UsageError(
        f"No episode named {name!r} is under way. Begin with: deskwork drive start TASK"
    )


def _post(connection: HTTPConnection, path: str, body: str) -> bytes:
    with closing(connection):
        connection.request("POST", path, body)
        if (response := connection.getresponse()).status != 200:
            raise HTTPException(f"status {response.status}")
        return response.read()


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
