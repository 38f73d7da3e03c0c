"""A model behind an HTTP server, asked through pydantic-ai."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from pydantic_ai import (
    BinaryImage,
    CachePoint,
    ComputerTool,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ModelSettings,
    TextPart,
    ToolCallPart,
    UserPromptPart,
)
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelEmptyResponseError, ModelInvalidResponseError
from pydantic_ai.models import ModelRequestParameters

from deskwork.core.agent import AgentOptions
from deskwork.models import clients
from deskwork.models.cut_prompts import CutPrompts
from deskwork.models.endpoint import Endpoint
from deskwork.models.failures import Failure, diagnose
from deskwork.models.model import Reply, Turn
from deskwork.models.prices import Tariff
from deskwork.models.retries import retry
from deskwork.models.settings import request_settings

# The addresses that have answered. If one goes away it is probably restarting, and worth a wait.
_reached: set[str] = set()


class RemoteModel:
    def __init__(self, endpoint: Endpoint, options: AgentOptions) -> None:
        self._endpoint = endpoint
        self._tariff = Tariff.of(options)
        self._client = clients.client(endpoint)
        self._settings = request_settings(options, endpoint.api, self._client)
        self._cut_prompts = CutPrompts(endpoint)

    @property
    def profile(self) -> dict[str, Any]:
        """What pydantic-ai knows of the model."""
        return dict(self._client.profile)

    @property
    def has_computer_tool(self) -> bool:
        """Whether pydantic-ai knows the vendor's own computer-use tool for this model."""
        return ComputerTool in self._client.profile.get("supported_native_tools", ())

    def ask(self, system: str, turns: Sequence[Turn]) -> Reply:
        caches = bool(self.profile.get("supports_cache"))
        response = self.request([_message(system, turn, caches) for turn in turns])
        reply = self.read(response)
        # Some servers take a model's calls out of its text, though they were offered no tools.
        text = "\n".join([reply.text, *map(_as_written, response.tool_calls)])
        warning = None
        if self._endpoint.provider in ("openai", "ollama"):
            warning = self._cut_prompts.check(system, turns, reply.usage.input_tokens)
        return replace(reply, text=text, warning=warning)

    def request(
        self,
        messages: Sequence[ModelMessage],
        tools: ModelRequestParameters | None = None,
        cache: bool = False,
    ) -> ModelResponse:
        """One response in pydantic-ai's own terms, after as many attempts as it takes.

        `cache` says that the next request will begin with all of this one.
        """
        settings = self._settings | {"cache": True} if cache else self._settings
        request = partial(
            model_request,
            self._client,
            messages,
            model_settings=cast(ModelSettings, settings),
            model_request_parameters=tools,
            instrument=False,
        )
        return retry(lambda: self._try(request))

    def read(self, response: ModelResponse) -> Reply:
        text, usage = response.text or "", self._tariff.charge(response.usage)
        if not response.parts and not usage.input_tokens:
            # Nothing was read or written. An unknown cost here would spoil the episode's total.
            usage = replace(usage, cost=0.0)
        reasoning = response.thinking or ""
        if response.finish_reason == "content_filter":
            refusal = (response.provider_details or {}).get("refusal", "")
            return Reply(text or str(refusal), usage, "refused", reasoning)
        is_cut = response.finish_reason == "length"
        return Reply(text, usage, "truncated" if is_cut else "complete", reasoning)

    def _try(self, request: Callable[[], Awaitable[ModelResponse]]) -> ModelResponse | Failure:
        """A failure is returned, so that no traceback drags along an error that quotes the key."""
        try:
            response = clients.run(self._attempt(request))
        except ModelEmptyResponseError:
            return ModelResponse([])
        except Exception as error:
            # A malformed reply can raise almost anything from inside an SDK.
            failure = diagnose(error, self._endpoint)
        else:
            _reached.add(self._endpoint.url)
            return response
        if failure.kind == "withheld":
            why = {"refusal": failure.cause}
            return ModelResponse([], finish_reason="content_filter", provider_details=why)
        if failure.kind != "absent":
            _reached.add(self._endpoint.url)
        return failure if self._endpoint.url in _reached else replace(failure, kind="hopeless")

    async def _attempt(self, request: Callable[[], Awaitable[ModelResponse]]) -> ModelResponse:
        async with asyncio.timeout(self._endpoint.timeout):
            response = await request()
        if not (response.parts or response.finish_reason or response.usage.input_tokens):
            # Google's SDK takes any JSON, or none, for a reply.
            raise ModelInvalidResponseError(
                self._endpoint.name, "it holds none of a reply's fields"
            )
        return response


def image(picture: bytes) -> BinaryImage:
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return BinaryImage(picture, media_type=f"image/{kind}")


def _as_written(call: ToolCallPart[Any]) -> str:
    body = json.dumps({"name": call.tool_name, "arguments": call.args_as_dict()})
    return f"<tool_call>\n{body}\n</tool_call>"


def _message(system: str, turn: Turn, caches: bool) -> ModelMessage:
    parts: list[Any] = [image(part) if isinstance(part, bytes) else part for part in turn.parts]
    if caches and turn.cached_parts:
        parts.insert(turn.cached_parts, CachePoint())
    parts = [part for part in parts if part]
    words = "\n\n".join(part for part in parts if isinstance(part, str))
    if turn.role == "assistant":
        # Anthropic and Google reject an empty turn, though their models write them.
        return ModelResponse([TextPart(words if words.strip() else "(no reply)")])
    # Servers of text-only models often take nothing but a plain string.
    content = words if all(isinstance(part, str) for part in parts) else parts
    return ModelRequest([UserPromptPart(content)], instructions=system or None)
