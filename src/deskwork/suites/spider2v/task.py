"""A task's JSON file, read and checked."""

import hashlib
import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from deskwork.core.actions import explain
from deskwork.core.errors import UsageError

EXAMPLES = "evaluation_examples"
MAX_FILE_BYTES = 200 << 20
NEEDS_ACCOUNT = "It needs an account with a hosted service."


class Step(BaseModel):
    type: str
    parameters: dict[str, Any] = {}


class Getter(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str

    @property
    def parameters(self) -> dict[str, Any]:
        return self.model_extra or {}


class Comparison(NamedTuple):
    func: str
    result: Getter | None
    expected: Getter | None
    options: dict[str, Any]


class Evaluator(BaseModel):
    func: str | list[str] = Field(min_length=1)
    result: Getter | list[Getter | None] | None = None
    expected: Getter | list[Getter | None] | None = None
    options: dict[str, Any] | list[dict[str, Any] | None] | None = None
    conj: Literal["and", "or"] = "and"
    postconfig: list[Step] = []

    def comparisons(self) -> list[Comparison]:
        funcs = [self.func] if isinstance(self.func, str) else self.func
        columns: list[list[Any]] = []
        for name in ("result", "expected", "options"):
            given = getattr(self, name) or [None] * len(funcs)
            columns.append(given if isinstance(given, list) else [given])
            if len(columns[-1]) != len(funcs):
                raise UsageError(
                    f"evaluator.{name} must have one entry for each of evaluator.func."
                )
        return [
            Comparison(func, result, expected, options or {})
            for func, result, expected, options in zip(funcs, *columns, strict=True)
        ]


class Spider2VTask(BaseModel):
    # The folder that its host paths start from.
    root: Path
    id: str = ""
    instruction: str
    tags: list[str] = []
    counterpart: str | None = None
    related_apps: list[str] = []
    action_number: int | None = None
    config: list[Step] = []
    evaluator: Evaluator

    @classmethod
    def of(cls, fields: object, root: Path) -> Self:
        if not isinstance(fields, dict):
            raise UsageError("A task must be a JSON object.")
        if "account" in tags_of(fields):  # Their checkers have forms of their own.
            raise UsageError(NEEDS_ACCOUNT)
        try:
            task = cls.model_validate(fields | {"root": root.resolve()})
        except ValidationError as error:
            raise UsageError(f"{explain(error)}.") from None
        task.evaluator.comparisons()
        return task

    def parts(self) -> Iterator[tuple[str, Step | Getter]]:
        """Its steps and getters, each with the name of its field."""
        yield from ((f"config[{index}]", step) for index, step in enumerate(self.config))
        for index, step in enumerate(self.evaluator.postconfig):
            yield f"evaluator.postconfig[{index}]", step
        for index, comparison in enumerate(self.evaluator.comparisons()):
            place = f"[{index}]" * isinstance(self.evaluator.func, list)
            for side in ("result", "expected"):
                if getter := getattr(comparison, side):
                    yield f"evaluator.{side}{place}", getter

    def host_paths(self) -> Iterator[tuple[str, str]]:
        """Each field that names a file of the checkout, and its value."""
        for field, part in self.parts():
            name = "path" if part.type == "local_file" else "src"
            if name in part.parameters:
                yield f"{field}.{name}", str(part.parameters[name])

    def host_files(self) -> list[Path]:
        return [self.host_file(path) for _, path in self.host_paths()]

    def host_file(self, path: str) -> Path:
        try:
            problem = _problem(file := (self.root / path).resolve(), self.root)
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except (ValueError, RuntimeError):  # A character that no path can hold, or a loop of links.
            problem = "does not name a file"
        if problem:
            raise UsageError(f"{path[:300]} {problem}.")
        return file

    def script(self, path: str) -> bytes:
        """With Unix line ends, which bash needs and a checkout made on Windows lacks."""
        return self.host_file(path).read_bytes().replace(b"\r\n", b"\n")

    @cached_property
    def substance(self) -> str:
        """A digest of its set-up and its checker, which an abstract and a verbose twin share."""
        described = self.model_dump_json(include={"config", "evaluator"})
        for _, path in self.host_paths():
            content = hashlib.sha256(self.host_file(path).read_bytes()).hexdigest()
            described = described.replace(json.dumps(path, ensure_ascii=False), content)
        return hashlib.sha256(described.encode()).hexdigest()[:16]


def _problem(file: Path, root: Path) -> str | None:
    # A task from a stranger must not be able to hand the user's own files to an agent.
    if not file.is_relative_to(root):
        return "is outside the checkout"
    if not file.is_file():
        return "is missing from the checkout"
    if file.stat().st_size > MAX_FILE_BYTES:
        return f"is larger than {MAX_FILE_BYTES >> 20} MB"
    with file.open("rb") as opened:
        is_pointer = opened.read(24) == b"version https://git-lfs."
    return "is only a pointer. Run `git lfs pull` in the checkout" if is_pointer else None


def tags_of(fields: object) -> tuple[str, ...]:
    """Also of a task that is otherwise broken."""
    tags = fields.get("tags") if isinstance(fields, dict) else None
    return tuple(map(str, tags)) if isinstance(tags, list) else ()


def root_of(file: Path) -> Path:
    """The checkout that holds a task's file, or else the file's own folder."""
    return next((up.parent for up in file.parents if up.name == EXAMPLES), file.parent)
