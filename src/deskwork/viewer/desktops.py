"""Carrying a desktop's screen to a browser, where noVNC draws it."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress

from starlette.concurrency import run_in_threadpool
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from deskwork.core.errors import DeskworkError
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.envs.desktop.vnc import client_folder, open_line


def client_files() -> Mount:
    # Without noVNC a page still shows all else, which is all that a run with no desktop needs.
    return Mount("/novnc", StaticFiles(directory=client_folder(), check_dir=False))


async def relay(
    client: WebSocket,
    env: SandboxEnv,
    *,
    control: bool,
    listener: Callable[[bytes], None] | None = None,
) -> None:
    """Pass bytes both ways until either side hangs up."""
    try:
        line = await run_in_threadpool(lambda: open_line(env.session, control=control))
    except (DeskworkError, OSError):  # The episode has just ended.
        await client.close()
        return
    screen, to_desktop = await asyncio.open_unix_connection(sock=line)

    async def show() -> None:
        while chunk := await screen.read(1 << 18):
            await client.send_bytes(chunk)
        await client.close()

    async def obey() -> None:
        async for chunk in client.iter_bytes():
            if listener:
                await run_in_threadpool(listener, chunk)
            to_desktop.write(chunk)
            await to_desktop.drain()

    with closing(to_desktop):
        await client.accept()
        both = [asyncio.create_task(show()), asyncio.create_task(obey())]
        await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
        for way in both:
            way.cancel()
            with suppress(asyncio.CancelledError, OSError, WebSocketDisconnect):
                await way
