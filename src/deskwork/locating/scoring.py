"""Weighing the measures. `benchmarks/grounding/fit.py` makes the weights."""

import functools
import json
import re
from pathlib import Path

import numpy as np

from deskwork.core.observation import Element, Observation
from deskwork.locating.evidence import Evidence
from deskwork.locating.features import Features, measure
from deskwork.locating.layout import Array
from deskwork.locating.meaning import by_meaning
from deskwork.locating.query import read_query
from deskwork.locating.words import label
from deskwork.models.embedding import embedder

WEIGHTS = Path(__file__).with_name("weights.json")


def scores(description: str, seen: Observation) -> list[tuple[float, Element]]:
    """Each element with its score. Above 0, it is likelier than none at all."""
    if not (found := gather(description, seen)):
        return [(0, element) for element in _worth_weighing(description, seen.elements)]
    features = measure(found)
    total = weigh(features, _weights()["words"])
    if model := embedder():
        features |= by_meaning(found, total, model)
        total = weigh(features, _weights()["meaning"])
    total = keep_promises(total, found, features)
    return list(zip(total.tolist(), found.elements, strict=True))


def gather(description: str, seen: Observation) -> Evidence | None:
    elements = _worth_weighing(description, seen.elements)
    names = [*(element.name for element in elements), *(text.text for text in seen.texts)]
    query = read_query(description, {label(name).run for name in names})
    return (
        Evidence(query, elements, seen.texts) if elements and (query.terms or query.kind) else None
    )


def weigh(features: Features, weights: dict[str, float]) -> Array:
    return np.asarray(sum(weight * features[name] for name, weight in weights.items()))


def keep_promises(total: Array, found: Evidence, features: Features) -> Array:
    """Some words are promises about the screen, and an element that breaks one is never chosen.

    They are quoted words, a place such as "third", and a name that tells one row from the others.
    """
    broken = features["quote lacking"] > 0.7
    if (found.query.ordinal or 0) > 0:
        broken |= features["is not that one"] > 0
    if features["proper scope lacking"].min() > 0.95:
        broken |= True
    return np.where(broken, total - 100, total)


def _worth_weighing(description: str, elements: list[Element]) -> list[Element]:
    """A sheet has a thousand empty cells, which count only if they are named."""
    words = set(re.findall(r"\w+", description.upper()))
    return [e for e in elements if e.role != "sheetcell" or e.value or e.name in words]


@functools.cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS.read_text()))
