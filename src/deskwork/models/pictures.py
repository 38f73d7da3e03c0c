"""The size of picture that each model takes as it is.

A server resizes any other, and the model then points in a picture that we never saw.
"""

import bisect
import math
import re
from dataclasses import dataclass, replace

from deskwork.core.agent import OPEN_FORMS, AgentOptions
from deskwork.models.endpoint import model_family

Size = tuple[int, int]


@dataclass(frozen=True)
class Limit:
    long_edge: float = math.inf
    short_edge: float = math.inf
    # The side of the squares that a picture is cut into, and how many there may be.
    patch: int = 1
    patches: float = math.inf
    # Whether each side is rounded to a whole number of patches.
    whole_patches: bool = False

    def fit(self, size: Size) -> Size:
        """The largest size within the limit that has this shape, and is no enlargement."""
        edges = range(1, max(size) + 1)
        edge = bisect.bisect(edges, False, key=lambda e: not self._allows(self._sized(size, e)))
        return self._sized(size, max(edge, 1))

    def _sized(self, size: Size, edge: int) -> Size:
        step = self.patch if self.whole_patches else 1
        width, height = (max(1, round(side * edge / max(size) / step)) * step for side in size)
        return width, height

    def _allows(self, size: Size) -> bool:
        patches = math.prod(math.ceil(side / self.patch) for side in size)
        return (
            max(size) <= self.long_edge and min(size) <= self.short_edge and patches <= self.patches
        )


_EARLIER_CLAUDE = Limit(1568, patch=28, patches=1568)
_QWEN_2 = Limit(patch=28, patches=16384, whole_patches=True)
# From Anthropic's and OpenAI's guides to vision, and the open models' processors.
# The first pattern that matches the start of a name counts.
_LIMITS = {
    r"claude-(3|4|(opus|sonnet|haiku)-4(?!-[7-9]\b))": _EARLIER_CLAUDE,
    # These take 2,576 pixels, but only 2,000 in a request with over twenty pictures.
    r"claude": Limit(2000, patch=28, patches=4784),
    r"gpt-(4\.1|5(\.[1-4])?)(-codex)?-(mini|nano)|gpt-5\.[23]|o4-mini": Limit(
        2048, patch=32, patches=1536
    ),
    r"gpt-5\.4": Limit(2048, patch=32, patches=2500),
    r"gpt-(5\.[5-9]|[6-9])": Limit(6000, patch=32, patches=10_000),
    r"(chat)?gpt-[45]|o[13]\b|computer-use-preview": Limit(2048, short_edge=768),
    r"qwen-?3.*vl": replace(_QWEN_2, patch=32),
    # Ollama's name for it. Ollama keeps it to fewer patches.
    r"qwen2\.5vl": replace(_QWEN_2, patches=1280),
    r"qwen-?2.*vl|ui-tars|opencua": _QWEN_2,
}


def picture_size(screen: Size, options: AgentOptions) -> Size:
    """The size at which this model is sent a screenshot. `--image-edge` can only lower it."""
    limit = _limit_of(options)
    return replace(limit, long_edge=min(limit.long_edge, options.image_edge or math.inf)).fit(
        screen
    )


def _limit_of(options: AgentOptions) -> Limit:
    name = model_family(options) if options.model or options.base_model else ""
    for pattern, limit in _LIMITS.items():
        if re.match(pattern, name):
            return limit
    if options.actions in OPEN_FORMS and options.coordinates == "pixels":
        return _QWEN_2  # Each of those that point in pixels is built on Qwen2.5-VL.
    return _EARLIER_CLAUDE if (options.model or "").startswith("anthropic:") else Limit()
