"""Marking one step as Mind2Web does."""

from typing import NamedTuple

from deskwork.core.outcome import Mark
from deskwork.suites.mind2web.records import TOP_K, Answer, Operation


class Prediction(NamedTuple):
    backend_node_id: str | None
    operation: Operation


def mark(answer: Answer, prediction: Prediction | None, top_k: int = TOP_K) -> Mark:
    """With no positive candidate on offer, or no prediction, everything about a step is zero."""
    targets = [each.backend_node_id for each in answer.pos_candidates if each.is_within(top_k)]
    expected = _in_words(answer.operation, " or ".join(targets))
    found = prediction and _in_words(prediction.operation, prediction.backend_node_id)
    if not targets or not prediction:
        return Mark(answer.action_uid, False, 0.0, expected, found, answerable=bool(targets))
    f1 = word_f1(str(prediction.operation), str(answer.operation))
    return Mark(answer.action_uid, prediction.backend_node_id in targets, f1, expected, found)


def word_f1(predicted: str, wanted: str) -> float:
    """The F1 of two sets of words, in which letter case counts."""
    ours, theirs = set(predicted.split()), set(wanted.split())
    if not ours and not theirs:
        return 1.0
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _in_words(operation: Operation, node: str | None) -> str:
    return f"{str(operation)[:300]} on {f'node {node}' if node else 'no node'}"
