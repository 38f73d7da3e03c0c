"""A cross-encoder that scores candidates for a query, as MindAct's published ranker does."""

import functools
import threading
from collections.abc import Sequence
from typing import Any

from deskwork.core.errors import ModelRefusedError

MAX_TOKENS = 512
BATCH = 32

_busy = threading.Lock()


def cross_scores(name: str, query: str, candidates: Sequence[str]) -> list[float]:
    """A score for each candidate. It comes first in its pair, as in MindAct's training."""
    import torch

    scores: list[float] = []
    with _busy, torch.inference_mode():
        tokenizer, network = _load(name)
        for start in range(0, len(candidates), BATCH):
            batch = [*candidates[start : start + BATCH]]
            pairs = tokenizer(
                batch,
                [query] * len(batch),
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_tensors="pt",
            )
            scores += network(**pairs).logits[:, -1].tolist()
    return scores


@functools.cache
def _load(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    try:
        return (
            AutoTokenizer.from_pretrained(name, trust_remote_code=False),
            AutoModelForSequenceClassification.from_pretrained(name, trust_remote_code=False),
        )
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise ModelRefusedError(
            f"Cannot load the ranker {name} ({cause}). Name a folder or a Hugging Face repository "
            "that holds a cross-encoder."
        ) from error
