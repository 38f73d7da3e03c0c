"""The messages so far, and which of their pictures the model is still shown."""

from dataclasses import replace
from typing import Any

from pydantic_ai import (
    BinaryImage,
    CachePoint,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    UserPromptPart,
)

from deskwork.core.agent import AgentOptions

MEMORY_TOKENS = 100_000
SHARE_OF_CONTEXT = 0.7
# Anthropic takes 100 pictures and 32 MB in a request, where base64 makes them a third larger.
MAX_PICTURES = 80
MAX_PICTURE_BYTES = 18_000_000
# Dropping a picture spoils the cache from there on, so a long memory drops many at a time.
DROPPED_AT_ONCE = 8


class History:
    def __init__(self, options: AgentOptions, profile: dict[str, Any]) -> None:
        # Such a model's thinking is void once anything before it has changed.
        self._is_append_only = bool(profile.get("anthropic_binds_thinking_blocks"))
        self._kept = options.history + 1
        self._slack = DROPPED_AT_ONCE if options.memory == "long" else 0
        fitting = SHARE_OF_CONTEXT * (profile.get("context_window") or MEMORY_TOKENS * 2)
        self._room = min(options.memory_tokens or MEMORY_TOKENS, fitting)
        self._takes_cache_point = "anthropic_computer_tool_version" in profile
        self.clear()

    def clear(self) -> None:
        self.messages: list[ModelMessage] = []
        self._with_pictures: list[ModelRequest] = []
        self._last_stripped: ModelRequest | None = None
        self._tokens = 0

    @property
    def is_stable(self) -> bool:
        """Whether most requests begin with the whole of the one before."""
        return self._is_append_only or self._slack > 0

    @property
    def is_full(self) -> bool:
        items = [item for request in self._with_pictures for item in contents(request)]
        sizes = [len(item.data) for item in items if isinstance(item, BinaryImage)]
        is_heavy = len(sizes) >= MAX_PICTURES or sum(sizes) >= MAX_PICTURE_BYTES
        return is_heavy or self._tokens >= self._room

    def leading_to(self, request: ModelRequest) -> list[ModelMessage]:
        """Add a request, and give all that is to be sent."""
        self.messages.append(request)
        self._with_pictures.append(request)
        if not self._is_append_only and len(self._with_pictures) > self._kept + self._slack:
            while len(self._with_pictures) > self._kept:
                self._strip(self._with_pictures.pop(0))
        marked = self._last_stripped if self._takes_cache_point and not self.is_stable else None
        return [_cached(each) if marked and each is marked else each for each in self.messages]

    def add(self, response: ModelResponse) -> None:
        self._tokens = response.usage.total_tokens
        if response.parts:
            self.messages.append(response)

    def _strip(self, request: ModelRequest) -> None:
        self._last_stripped = request
        for part in request.parts:
            content = _content(part)
            content[:] = [item for item in content if isinstance(item, str)]


def contents(request: ModelRequest) -> list[Any]:
    return [item for part in request.parts for item in _content(part)]


def _content(part: Any) -> list[Any]:
    assert isinstance(part.content, list)
    return part.content


def _cached(request: Any) -> ModelRequest:
    """Nothing before a request that has lost its pictures will change again."""
    marked: ModelRequest = replace(request, parts=[*request.parts, UserPromptPart([CachePoint()])])
    return marked
