"""Noticing a server that drops part of a prompt without a word, as Ollama does by default."""

import logging
import re
from collections.abc import Sequence

from deskwork.core.errors import Fault
from deskwork.models.endpoint import Endpoint
from deskwork.models.model import Turn

# Usual sizes of a context. A count at one of them, or just below, shows a context that is full.
_CONTEXTS = [1024 << doublings for doublings in range(1, 9)]
_MARGIN = 8
_WORD = re.compile(r"\w+|[^\w\s]+")
# Tokenizers give a word, or a run of signs, at least one token, and only a few pairs share one.
_TOKENS_A_WORD = 0.8
_TOKENS_A_PICTURE = 64

_warned: set[str] = set()


class CutPrompts:
    """Compares the tokens that a server says it read with the fewest that the prompt can have."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # The last request's two counts.
        self._last = (0, 0)

    def check(self, system: str, turns: Sequence[Turn], read: int) -> str | None:
        """A warning if the prompt seems to have been cut. If that is sure, a `Fault`."""
        sent = _fewest_tokens([system, *(part for turn in turns for part in turn.parts)])
        (sent_before, read_before), self._last = self._last, (sent, read)
        is_full = any(0 <= size - read <= _MARGIN for size in _CONTEXTS)
        if is_full and (read < sent or (read == read_before and sent > sent_before + _MARGIN)):
            cause = f"{self._endpoint} cut the prompt short, at {read:,} tokens"
            raise Fault("provider", f"{cause}. {self._remedy()}")
        # Some servers report a number that is no count at all.
        if not _CONTEXTS[0] // 2 < read < sent:
            return None
        warning = (
            f"{self._endpoint} read {read:,} tokens of a prompt that has at least {sent:,}, "
            f"so it may have cut the prompt short. {self._remedy()}"
        )
        if str(self._endpoint) not in _warned:
            _warned.add(str(self._endpoint))
            logging.getLogger("deskwork").warning("%s", warning)
        return warning

    def _remedy(self) -> str:
        return (
            "Give the server a longer context (for Ollama, start it with "
            "OLLAMA_CONTEXT_LENGTH=64000), or lower --history."
        )


def _fewest_tokens(parts: Sequence[str | bytes]) -> int:
    words = sum(len(_WORD.findall(part)) for part in parts if isinstance(part, str))
    pictures = sum(isinstance(part, bytes) for part in parts)
    return int(words * _TOKENS_A_WORD) + pictures * _TOKENS_A_PICTURE
