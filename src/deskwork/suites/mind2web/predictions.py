"""Marking a file of predictions that were made elsewhere."""

import json
import re
from contextlib import suppress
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

    @property
    def step(self) -> Key | str:
        return self.annotation_id, self.action_uid


class _UpstreamRow(_Line):
    action_uid: Id = ""

    @property
    def step(self) -> str:
        return self.annotation_id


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
    # Mind2Web's own file joins a step's two ids into one.
    lines: dict[Key | str, list[tuple[int, _Line]]] = {}
    for number, line in _read_lines(file):
        lines.setdefault(line.step, []).append((number, line))
    for answer in read_steps(data, Answer):
        key, prediction = (answer.annotation_id, answer.action_uid), None
        if found := lines.pop(key, None) or lines.pop(answer.joined_id, None):
            (_, first), *later = found
            prediction = Prediction(first.backend_node_id, first)
            marked.repeated += [number for number, _ in later]
        else:
            marked.missing.append(key)
        marked.tasks.setdefault(answer.annotation_id, []).append(mark(answer, prediction, top_k))
    marked.repeated.sort()
    marked.unknown = sorted(number for left in lines.values() for number, _ in left)
    return marked


def _read_lines(file: Path) -> list[tuple[int, _Line]]:
    if re.match(r"\s*\[\s*\[", content := read_text(file)):
        return _read_upstream(content, file)
    # Not `splitlines`, which also breaks at characters that a JSON string may hold.
    texts = enumerate(re.split(r"\r\n?|\n", content), 1)
    return [(n, _read_line(text, f"{file}, line {n}")) for n, text in texts if text.strip()]


def _read_upstream(content: str, file: Path) -> list[tuple[int, _Line]]:
    """One array of ["ANNOTATION_ACTION", node, "OP value"], as MindAct and SeeAct write it."""
    try:
        rows = json.loads(content, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file} is not valid JSON: {error}.") from None
    return [(n, _read_row(row, f"{file}, row {n}")) for n, row in enumerate(rows, 1)]


def _read_row(row: object, where: str) -> _Line:
    match row:
        case [str(step), str() | int() | None as node, str() | None as action]:
            op, _, value = re.sub(r"(?i)^PRESS ENTER", "ENTER", (action or "").strip()).partition(
                " "
            )
            fields = {"annotation_id": step, "backend_node_id": node or None}
            with suppress(ValidationError):
                return _UpstreamRow.model_validate(fields | {"op": op, "value": value})
    raise UsageError(f'{where}: it should be ["ANNOTATION_ACTION", node, "OP value"].')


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
