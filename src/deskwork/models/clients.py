"""The providers' SDKs, on one event loop and one pool of connections for the whole process."""

import asyncio
import functools
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import httpx2
from pydantic_ai.models import Model

from deskwork.models.endpoint import PROVIDERS, Endpoint

T = TypeVar("T")

CONNECT_SECONDS = 10
# The SDKs insist on a key, and would look for one elsewhere. This one never leaves the process.
NO_KEY = "deskwork-has-no-key"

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
    build = {"anthropic": _anthropic, "google": _google}.get(endpoint.provider, _openai)
    return build(endpoint, endpoint.key or NO_KEY, _connections(process))


def _openai(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    from deskwork.models.lenient_chat import LenientChatModel

    sdk = AsyncOpenAI(base_url=endpoint.url, api_key=key, http_client=http, max_retries=0)
    if endpoint.provider == "ollama":
        return LenientChatModel(endpoint.name, provider=OllamaProvider(openai_client=sdk))
    if endpoint.provider == "openai-responses":
        return OpenAIResponsesModel(endpoint.name, provider=OpenAIProvider(openai_client=sdk))
    return LenientChatModel(endpoint.name, provider=OpenAIProvider(openai_client=sdk))


def _anthropic(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # The SDK sends the key as a bearer token. A gateway may read only the older header.
    older = {} if endpoint.url == PROVIDERS["anthropic"].url else {"x-api-key": key}
    sdk = AsyncAnthropic(
        base_url=endpoint.url, api_key=key, http_client=http, max_retries=0, default_headers=older
    )
    return AnthropicModel(
        endpoint.name,
        provider=AnthropicProvider(anthropic_client=sdk),
        # The API demands a limit. With a much higher one, the SDK would insist on streaming.
        settings={"max_tokens": 8192},
    )


def _google(endpoint: Endpoint, key: str, http: httpx2.AsyncClient) -> Model:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    once = HttpRetryOptions(attempts=1)
    provider = GoogleProvider(
        base_url=endpoint.url, api_key=key, http_client=http, retry_options=once
    )
    return GoogleModel(endpoint.name, provider=provider)
