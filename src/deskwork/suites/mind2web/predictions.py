"""Marking a file of predictions that were made elsewhere."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from deskwork.core.actions import explain
from deskwork.core.errors import UsageError
from deskwork.core.outcome import Mark
from deskwork.host.loading import read_text
from deskwork.suites.mind2web.reading import read_steps
from deskwork.suites.mind2web.records import Answer, Id, Operation
from deskwork.suites.mind2web.scoring import Prediction, mark

# A task's id and a step's.
Key = tuple[str, str]


class _Line(Operation):
    annotation_id: Id
    action_uid: Id
    # Both are null where a model gave no answer.
    backend_node_id: Id | None = None
    op: str = ""


@dataclass
class Marked:
    tasks: dict[str, list[Mark]] = field(default_factory=dict)
    # Steps that no line predicts.
    missing: list[Key] = field(default_factory=list)
    # The numbers of the lines that were left out: for a step that an earlier line has, or for none.
    repeated: list[int] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)


def mark_predictions(data: str, file: Path, top_k: int) -> Marked:
    marked = Marked()
    lines: dict[Key, list[tuple[int, _Line]]] = {}
    for number, line in _read_lines(file):
        lines.setdefault((line.annotation_id, line.action_uid), []).append((number, line))
    for answer in read_steps(data, Answer):
        key, prediction = (answer.annotation_id, answer.action_uid), None
        if key in lines:
            (_, first), *later = lines.pop(key)
            prediction = Prediction(first.backend_node_id, first)
            marked.repeated += [number for number, _ in later]
        else:
            marked.missing.append(key)
        marked.tasks.setdefault(answer.annotation_id, []).append(mark(answer, prediction, top_k))
    marked.repeated.sort()
    marked.unknown = sorted(number for left in lines.values() for number, _ in left)
    return marked


def _read_lines(file: Path) -> list[tuple[int, _Line]]:
    # Not `splitlines`, which also breaks at characters that a JSON string may hold.
    texts = enumerate(re.split(r"\r\n?|\n", read_text(file)), 1)
    return [(n, _read_line(text, f"{file}, line {n}")) for n, text in texts if text.strip()]


def _read_line(text: str, where: str) -> _Line:
    form = "Each line is one JSON object, with no array around them"
    try:
        # pandas and NumPy write NaN for a gap.
        fields = json.loads(text, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        cause = (
            f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        )
        raise UsageError(f"{where}: not valid JSON ({cause or 'too large'}). {form}.") from None
    if not isinstance(fields, dict):
        raise UsageError(f"{where}: not an object. {form}.")
    # A misspelt name would otherwise pass for a wrong answer.
    required = ["annotation_id", "action_uid", "backend_node_id", "op"]
    required += ["value"] * (str(fields.get("op")).upper() in ("TYPE", "SELECT"))
    if lacking := [name for name in required if name not in fields]:
        raise UsageError(f"{where}: it has no {', '.join(lacking)}.")
    try:
        return _Line.model_validate(fields)
    except ValidationError as error:
        raise UsageError(f"{where}: {explain(error)}.") from None
