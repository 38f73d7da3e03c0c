"""A cross-encoder that scores candidates for a query, as MindAct's published ranker does."""

import functools
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from deskwork.core.errors import ModelRefusedError, UsageError

MAX_TOKENS = 512
BATCH = 32

_busy = threading.Lock()


def check_ranker(name: str | None) -> None:
    if name and not (find_spec("torch") and find_spec("transformers")):
        raise UsageError(
            "--ranker needs PyTorch and Transformers. In Deskwork's checkout, install them with: "
            "pip install -e '.[local]'"
        )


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
