"""Recording what a task was told while it prepared, and telling it the same again.

A task notes the start state in `prepare`, with ids and times that differ on every desktop. To check
a kept end state, today's task therefore prepares against the answers that the episode's task got.
"""

import base64
import copy
import hashlib
from collections.abc import Callable, Collection
from dataclasses import astuple
from functools import partial
from typing import Any

from pydantic import BaseModel

from deskwork.core.desk import Desk, Ran
from deskwork.core.errors import DeskworkError

# For each kind of question, how its answer becomes JSON and comes back.
_QUESTIONS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "run": (astuple, lambda fields: Ran(*fields)),
    "read": (lambda content: base64.b64encode(content).decode(), base64.b64decode),
    "read_text": (str, str),
    "files": (list, list),
    "http": (copy.deepcopy, copy.deepcopy),
}


class Preparation(BaseModel):
    # The answers in order, by the digest of their question.
    answers: dict[str, list[Any]] = {}
    # The digest of each file that was written, by its path.
    written: dict[str, str] = {}


class NewQuestionError(DeskworkError):
    """The task asks something that it did not ask when it was recorded."""


class RecordingDesk:
    """Stands for a desk. Once `active` is off it adds nothing, for a task that has kept it."""

    def __init__(self, desk: Desk) -> None:
        self.preparation = Preparation()
        self.active = True
        self._desk = desk

    def __getattr__(self, name: str) -> Any:
        if self.active and name in _QUESTIONS:
            return partial(self._ask, name)
        return getattr(self._desk, name)

    def write(self, path: str, content: str | bytes) -> None:
        if self.active:
            self.preparation.written[path] = digest(content)
        self._desk.write(path, content)

    def _ask(self, name: str, *values: Any, **named: Any) -> Any:
        answer = getattr(self._desk, name)(*values, **named)
        answers = self.preparation.answers.setdefault(digest(name, values, named), [])
        answers.append(_QUESTIONS[name][0](answer))
        return answer


class RecordedDesk(RecordingDesk):
    """Starts the servers, and changes nothing else. The `forgetful` ones are told all again."""

    def __init__(self, desk: Desk, recorded: Preparation, forgetful: Collection[str]) -> None:
        super().__init__(desk)
        self._answers = {question: [*answers] for question, answers in recorded.answers.items()}
        self._forgetful = forgetful

    def write(self, path: str, content: str | bytes) -> None:
        if self.active:
            self.preparation.written[path] = digest(content)
        else:
            self._desk.write(path, content)

    def _ask(self, name: str, *values: Any, **named: Any) -> Any:
        if name == "http" and values and self._desk.await_port(values[0]) in self._forgetful:
            return self._desk.http(*values, **named)
        if not (answers := self._answers.get(digest(name, values, named))):
            raise NewQuestionError(f"{name}{values!r}"[:200])
        # A loop that waits for something may ask more often than it did.
        return _QUESTIONS[name][1](answers.pop(0) if len(answers) > 1 else answers[0])


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
