"""The page that shows agents at work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from deskwork.core.text import well_formed
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.episode import Episode
from deskwork.runs.pool import Pool
from deskwork.store.run_folder import RunFolder
from deskwork.viewer.desktops import client_files, relay
from deskwork.viewer.library import Library
from deskwork.viewer.rendering import render
from deskwork.viewer.server import Viewer

# Each screen takes processor time from the episodes.
MAX_SHOWN = 4


@contextmanager
def watched(run: RunFolder, pool: Pool, port: int = 0) -> Iterator[Viewer]:
    """Serve the run's pages beside its work."""
    library = Library([run.path])
    viewer = Viewer(library, port, WatchPage(pool, library))
    (serving := threading.Thread(target=viewer.serve, daemon=True)).start()
    try:
        yield viewer
    finally:
        viewer.stop()
        serving.join()


class WatchPage:
    path = "watch"

    def __init__(self, pool: Pool, library: Library) -> None:
        self._pool = pool
        self._library = library
        self._run_id = library.search()[0]

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/watch", self.page),
            Route("/watch/episodes", self.episodes),
            WebSocketRoute("/watch/screens/{name}", self.screen),
            client_files(),
        ]

    def page(self, request: Request) -> Response:
        run = self._library.run(self._run_id)
        return HTMLResponse(render("watch.html", root=request.scope["root_path"], run=run))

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
        "steps": episode.outcome.steps,
        "has_desktop": isinstance(episode.env, SandboxEnv),
        "words": {key: well_formed(text) for key, text in words.items()},
    }
