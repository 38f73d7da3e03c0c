"""The page that shows agents at work."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from deskwork.core.text import well_formed
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.episode import Episode
from deskwork.runs.pool import Pool
from deskwork.store.run_folder import RunFolder
from deskwork.viewer.desktops import client_files, relay
from deskwork.viewer.frames import last_picture
from deskwork.viewer.library import Library
from deskwork.viewer.rendering import page_of
from deskwork.viewer.server import Viewer

# Each screen takes processor time from the episodes.
MAX_SHOWN = 4
# How long the open pages get to fetch how the run ended.
_LAST_LOOK_SECONDS = 5


@contextmanager
def watched(
    run: RunFolder, pool: Pool, port: int = 0, listen_all: bool = False
) -> Iterator[Viewer]:
    """Serve the run's pages beside its work."""
    library = Library([run.path])
    viewer = Viewer(library, port, page := WatchPage(pool, library), listen_all)
    (serving := threading.Thread(target=viewer.serve, daemon=True)).start()
    try:
        yield viewer
    finally:
        run.close()  # What it has not finished now shows as stopped.
        try:
            page.end()
        finally:
            viewer.stop()
            serving.join()


class WatchPage:
    path = "watch"

    def __init__(self, pool: Pool, library: Library) -> None:
        self._pool = pool
        self._library = library
        self._run_id = library.search()[0]
        self._has_ended = False
        self._listeners = 0

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/watch", self.page),
            Route("/watch/episodes", self.episodes),
            WebSocketRoute("/watch/end", self.tell_of_end),
            WebSocketRoute("/watch/screens/{name}", self.screen),
            client_files(),
        ]

    def page(self, request: Request) -> Response:
        has_ended, run = self._has_ended, self._library.run(self._run_id)
        root = request.scope["root_path"]
        return page_of("watch.html", root=root, run=run, has_ended=has_ended, is_watching=True)

    def end(self) -> None:
        self._has_ended = True
        deadline = time.monotonic() + _LAST_LOOK_SECONDS
        while self._listeners and time.monotonic() < deadline:
            time.sleep(0.05)

    async def tell_of_end(self, client: WebSocket) -> None:
        """A page hangs up once it shows the end. One in a hidden tab would not ask in time."""
        await client.accept()
        self._listeners += 1
        gone = asyncio.create_task(client.receive())
        try:
            while not self._has_ended and not gone.done():
                await asyncio.wait([gone], timeout=0.1)
            if not gone.done():
                with suppress(OSError, WebSocketDisconnect):
                    await client.send_text("ended")
            await gone
        finally:
            self._listeners -= 1

    def episodes(self, request: Request) -> Response:
        at_work = self._at_work()
        shown = [_described(episode) for episode in at_work[:MAX_SHOWN]]
        return JSONResponse({"shown": shown, "others": len(self._pool.running) - len(shown)})

    async def screen(self, client: WebSocket) -> None:
        for episode in self._at_work():
            is_asked = episode.folder.path.name == client.path_params["name"]
            if is_asked and isinstance(episode.env, SandboxEnv):
                return await relay(client, episode.env, control=False)
        return await client.close()

    def _at_work(self) -> list[Episode]:
        return [e for e in [*self._pool.running] if isinstance(e, Episode) and e.last_seen]


def _described(episode: Episode) -> dict[str, Any]:
    seen, decision = episode.last_seen, episode.last_decision
    words = {
        "task": f"{episode.outcome.task}, seed {episode.outcome.seed}",
        "doing": episode.doing,
        "instruction": episode.instruction,
        "thought": decision.thought if decision else "",
        "effect": (seen and (seen.error or seen.effect)) or "",
    }
    return {
        "name": episode.folder.path.name,
        "attempt": episode.outcome.attempt,
        "picture": last_picture(episode.folder.path),
        "has_desktop": isinstance(episode.env, SandboxEnv),
        "words": {key: well_formed(text) for key, text in words.items()},
    }
