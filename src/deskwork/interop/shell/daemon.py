"""The process that holds a driven episode between the shell's commands."""

import json
import os
import secrets
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from deskwork.core.errors import DeskworkError, UsageError
from deskwork.core.outcome import Usage
from deskwork.interop.messages import tell
from deskwork.interop.shell import MAX_ACTION_BYTES, Order, Reply, folder_of
from deskwork.interop.view import View
from deskwork.runs.driven import new_episode, new_run
from deskwork.store.files import write
from deskwork.suites.selection import select_one

MAX_REQUEST_BYTES = MAX_ACTION_BYTES + 1024  # With the token and the command.


class Daemon:
    def __init__(self, folder: Path, order: Order) -> None:
        entry = select_one(order.task)
        self._run = new_run(
            "drive", [entry], order.options, order.limits, order.out, order.image_edge
        )
        self._view = View(order.image_edge)
        self._folder = folder
        self._token = secrets.token_hex(16)
        self._episode = new_episode(entry, order.seed, self._run, order.options, order.limits)
        self._episode.outcome.usage = Usage(cost=None)  # Only the driver knows.
        self._episode.start()

    def reply(self) -> Reply:
        episode = self._episode
        seen = episode.screen
        reply: Reply = {"text": tell(episode), "over": not seen}
        if seen:
            write(picture := self._folder / "screen.jpg", self._view.picture(seen))
            reply |= {"instruction": episode.instruction, "screenshot": str(picture)}
            reply |= {key: getattr(seen, key) for key in ("url", "error", "effect", "output")}
            reply["elements"] = self._view.elements(seen)
        else:
            outcome = episode.finish()  # It waits for the time limit's check, if that is under way.
            reply |= {"run": str(self._run.path), **outcome.model_dump(mode="json")}
            self._store({"result": reply})
        return reply

    def listen(self, server: socket.socket, address: str) -> None:
        server.bind(address)
        server.listen()
        server.settimeout(1)
        self._store({"socket": address, "token": self._token})

    def serve(self, server: socket.socket) -> None:
        while not self._episode.over:
            with suppress(OSError, ValueError), server.accept()[0] as line:
                line.settimeout(30)
                request = json.loads(line.makefile("rb").readline(MAX_REQUEST_BYTES))
                if isinstance(request, dict) and self._admits(str(request.get("token"))):
                    try:
                        self._obey(request)
                        reply = self.reply()
                    except DeskworkError as error:
                        reply = _refusal(error)
                    line.sendall(json.dumps(reply).encode() + b"\n")
        self.reply()

    def _admits(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self._token.encode())

    def _obey(self, request: dict[str, Any]) -> None:
        if request["command"] == "act":
            self._episode.step(self._view.action(request["action"], self._episode.screen))
        elif request["command"] == "finish":
            self._episode.finish(request["answer"], give_up=request["give_up"])
        else:
            self._episode.look()

    def _store(self, state: dict[str, Any]) -> None:
        write(self._folder / "state.json", json.dumps(state))


def _refusal(error: DeskworkError) -> Reply:
    return {"refused": str(error), "usage": isinstance(error, UsageError)}


def keep(name: str, order: Order) -> None:
    first = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a task prints must not pass for the first reply.
    folder = folder_of(name)
    try:
        with (
            FileLock(folder / "lock", timeout=3),
            tempfile.TemporaryDirectory() as private,  # The cache's path may be too long for one.
            socket.socket(socket.AF_UNIX) as server,
        ):
            (folder / "state.json").unlink(missing_ok=True)
            daemon = Daemon(folder, order)
            daemon.listen(server, f"{private}/socket")
            print(json.dumps(daemon.reply()), file=first, flush=True)
            daemon.serve(server)
    except Timeout:
        busy = f"The episode {name!r} is under way. Finish it, or give this one another --name."
        print(json.dumps({"refused": busy, "usage": True}), file=first, flush=True)
    except DeskworkError as error:
        print(json.dumps(_refusal(error)), file=first, flush=True)


if __name__ == "__main__":
    keep(sys.argv[1], Order.model_validate_json(sys.argv[2]))
