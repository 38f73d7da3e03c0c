"""A model behind an HTTP server, asked through pydantic-ai."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai import (
    BinaryImage,
    ComputerTool,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelEmptyResponseError, ModelInvalidResponseError
from pydantic_ai.models import ModelRequestParameters

from deskwork.models import clients
from deskwork.models.endpoint import Endpoint
from deskwork.models.failures import Failure, diagnose
from deskwork.models.model import Reply, Turn
from deskwork.models.prices import Tariff
from deskwork.models.retries import retry

# The addresses that have answered. If one goes away it is probably restarting, and worth a wait.
_reached: set[str] = set()


class RemoteModel:
    def __init__(self, endpoint: Endpoint, tariff: Tariff) -> None:
        self._endpoint = endpoint
        self._tariff = tariff
        self._client = clients.client(endpoint)

    @property
    def has_computer_tool(self) -> bool:
        """Whether pydantic-ai knows the vendor's own computer-use tool for this model."""
        return ComputerTool in self._client.profile.get("supported_native_tools", ())

    def ask(self, system: str, turns: Sequence[Turn]) -> Reply:
        return self.read(self.request([_message(system, turn) for turn in turns]))

    def request(
        self, messages: Sequence[ModelMessage], tools: ModelRequestParameters | None = None
    ) -> ModelResponse:
        """One response in pydantic-ai's own terms, after as many attempts as it takes."""
        return retry(lambda: self._try(messages, tools))

    def read(self, response: ModelResponse) -> Reply:
        text, usage = response.text or "", self._tariff.charge(response.usage)
        if not response.parts and not usage.input_tokens:
            # Nothing was read or written. An unknown cost here would spoil the episode's total.
            usage = replace(usage, cost=0.0)
        if response.finish_reason == "content_filter":
            refusal = (response.provider_details or {}).get("refusal", "")
            return Reply(text or str(refusal), usage, "refused")
        return Reply(text, usage, "truncated" if response.finish_reason == "length" else "complete")

    def _try(
        self, messages: Sequence[ModelMessage], tools: ModelRequestParameters | None
    ) -> ModelResponse | Failure:
        """A failure is returned, so that no traceback drags along an error that quotes the key."""
        try:
            response = clients.run(self._attempt(messages, tools))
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

    async def _attempt(
        self, messages: Sequence[ModelMessage], tools: ModelRequestParameters | None
    ) -> ModelResponse:
        async with asyncio.timeout(self._endpoint.timeout):
            response = await model_request(
                self._client, messages, model_request_parameters=tools, instrument=False
            )
        if not (response.parts or response.finish_reason or response.usage.input_tokens):
            # Google's SDK takes any JSON, or none, for a reply.
            raise ModelInvalidResponseError(
                self._endpoint.name, "it holds none of a reply's fields"
            )
        return response


def image(picture: bytes) -> BinaryImage:
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return BinaryImage(picture, media_type=f"image/{kind}")


def _message(system: str, turn: Turn) -> ModelMessage:
    parts = [image(part) if isinstance(part, bytes) else part for part in turn.parts if part]
    words = "\n\n".join(part for part in parts if isinstance(part, str))
    if turn.role == "assistant":
        # Anthropic and Google reject an empty turn, though their models write them.
        return ModelResponse([TextPart(words if words.strip() else "(no reply)")])
    # Servers of text-only models often take nothing but a plain string.
    content = words if all(isinstance(part, str) for part in parts) else parts
    return ModelRequest([UserPromptPart(content)], instructions=system or None)
