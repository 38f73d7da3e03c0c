"""The providers' SDKs, on one event loop and one pool of connections for the whole process."""

import asyncio
import functools
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import httpx2
from pydantic_ai.models import Model

from deskwork.models.endpoint import Endpoint
from deskwork.models.providers import NO_KEY, build

T = TypeVar("T")

CONNECT_SECONDS = 10

_starting = threading.Lock()


def run(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work`, from any thread, even one that runs an event loop of its own."""
    with _starting:
        future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl+C, the request must not go on.


def client(endpoint: Endpoint) -> Model:
    """The endpoint's pydantic-ai model, to be used only through `run`. It never retries."""
    with _starting:
        return _client(endpoint, os.getpid())


# The caches are by process id, since a forked child inherits neither threads nor connections.
@functools.cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="deskwork-models", daemon=True).start()
    return loop


@functools.cache
def _connections(process: int) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        # Each request has a deadline of its own, which a trickle of bytes cannot stretch.
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        limits=httpx2.Limits(max_connections=None),
        # A proxy named in the environment cannot reach this machine's own servers.
        mounts=dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]")),
        event_hooks={"request": [_drop_absent_key]},
    )


async def _drop_absent_key(request: httpx2.Request) -> None:
    for name in [name for name, value in request.headers.items() if NO_KEY in value]:
        del request.headers[name]


@functools.cache
def _client(endpoint: Endpoint, process: int) -> Model:
    return build(endpoint, _connections(process))
