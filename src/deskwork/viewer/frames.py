"""An episode as frames: each screen, with the action that was chosen on it."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import BaseModel, TypeAdapter, ValidationError

from deskwork.core.actions import explain, parse_action
from deskwork.core.errors import ActionError
from deskwork.core.locators import element_of
from deskwork.core.observation import Box, Observation, Point
from deskwork.core.outcome import Mark, Usage
from deskwork.store.files import whole_lines
from deskwork.store.run_folder import RunFolder
from deskwork.store.taken_actions import TakenAction
from deskwork.viewer.applications import application_of

MAX_STEPS_BYTES = 256 << 20
MAX_TEXT_BYTES = 200_000

_NOTHING = Observation(b"", [], "")
_observation = TypeAdapter(Observation)


class Choice(BaseModel):
    """The agent's part of a line of steps.jsonl."""

    action: Any = None
    seconds: float = 0
    thought: str = ""
    details: dict[str, Any] = {}
    usage: Usage = Usage()
    look: bool = False
    events: list[str] = []


@dataclass(frozen=True)
class _Line:
    choice: Choice
    seen: Observation
    damage: str | None = None

    @cached_property
    def words(self) -> str:
        """An observation's text cuts long values short, so its parts are there too."""
        seen = self.seen
        parts = [seen.text, seen.output, seen.effect, *(text.text for text in seen.texts)]
        return searchable(" ".join(filter(None, [*parts, *(e.value for e in seen.elements)])))


@dataclass(frozen=True)
class Frame:
    # From 1. It shows the screen that the step before it left.
    number: int
    taken: TakenAction
    # Both are None on the last screen, where nothing more was done.
    choice: Choice | None
    after: Observation | None
    damage: str | None
    # How many actions came before it. A look is none.
    actions_before: int
    application: str
    _shown: _Line

    @property
    def screen_words(self) -> str:
        return self._shown.words

    @cached_property
    def caption(self) -> str:
        return "LOOK" if self.is_look else str(self.taken).replace(" -> ", " → ")

    def mentions(self, words: str) -> bool:
        """Whether `searchable` words are in its action, plan, feedback or screen."""
        return words in self._own_words or words in self.screen_words

    @cached_property
    def _own_words(self) -> str:
        parts = [self.application, self.caption, self.choice and self.choice.thought]
        parts += [self.after.error, self.after.effect] if self.after else []
        return searchable(" ".join(part for part in parts if isinstance(part, str)))

    @property
    def is_look(self) -> bool:
        return bool(self.choice and self.choice.look)

    @property
    def operation(self) -> str:
        return "LOOK" if self.is_look else self.taken.operation

    def mark_among(self, marks: Sequence[Mark]) -> Mark | None:
        is_marked = self.choice and not self.is_look and self.actions_before < len(marks)
        return marks[self.actions_before] if is_marked else None

    @property
    def picture(self) -> str:
        return f"{self.number - 1:03}.jpg"

    @property
    def aims(self) -> list[tuple[Point, Box | None]]:
        """Where the action lands, and the element there. A drag has two."""
        found: list[tuple[Point, Box | None]] = []
        for aim in self.taken.aims:
            element = element_of(aim, self.taken.seen)
            if aim.x is not None and aim.y is not None:
                found.append((Point(aim.x, aim.y), element.box if element else None))
            elif element:
                found.append((element.box.center, element.box))
        return found


@dataclass(frozen=True)
class Frames:
    instruction: str
    frames: list[Frame]
    logs: dict[str, str]
    # What could not be read. All the rest is still shown.
    damage: list[str]


def read_frames(run: RunFolder, folder: Path) -> Frames:
    damage, instruction, logs = [], "", {}
    frames: list[Frame] = []
    try:
        if (steps := run.inside(folder / "steps.jsonl")).exists():
            stat = steps.stat()
            frames = _frames(steps, stat.st_size, stat.st_mtime_ns)
    except OSError as error:
        damage.append(f"The steps cannot be read: {error}.")
    damage += dict.fromkeys(frame.damage for frame in frames if frame.damage)
    try:
        instruction = _text(run.inside(folder / "instruction.txt"))
    except OSError as error:
        if frames:
            damage.append(f"The instruction cannot be read: {error}.")
    for log in sorted(folder.glob("logs/*.log")):
        with suppress(OSError):
            logs[log.name] = _text(run.inside(log))
    return Frames(instruction, frames, logs, damage)


def searchable(text: str) -> str:
    return " ".join(text.casefold().split())


def last_picture(folder: Path) -> str:
    """Its name. The count of steps does not give it, since each look has a picture too."""
    numbers = (int(file.stem) for file in folder.glob("*.jpg") if file.stem.isdecimal())
    return f"{max(numbers, default=0):03}.jpg"


def picture_size(run: RunFolder, picture: Path) -> tuple[int, int] | None:
    try:
        with Image.open(run.inside(picture)) as image:
            return image.size
    except (OSError, Image.DecompressionBombError):
        return None


def _text(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(MAX_TEXT_BYTES).decode(errors="replace")


@lru_cache(maxsize=2)
def _frames(path: Path, size: int, _changed: int) -> list[Frame]:
    """Kept for as long as the file is the same, so that stepping through it is quick."""
    if size > MAX_STEPS_BYTES:
        raise OSError(f"{path.name} is over {MAX_STEPS_BYTES >> 20} MB")
    lines = _lines(path)
    frames, actions, application = [], 0, None
    for number, (before, step) in enumerate(zip_longest(lines, lines[1:]), 1):
        choice, after = (step.choice, step.seen) if step else (None, None)
        action = None
        with suppress(ActionError):
            action = parse_action(choice.action) if choice else None
        taken = TakenAction(before.seen, action, after.error if after else None)
        damage = (step and step.damage) or before.damage
        application = application_of(taken, application)
        frames.append(Frame(number, taken, choice, after, damage, actions, application, before))
        actions += bool(choice and not choice.look)
    return frames


def _lines(path: Path) -> list[_Line]:
    """An episode that is still going gains a line at a time, and only that one is parsed."""
    known, lines = _parsed_lines(path), []
    for number, text in enumerate(whole_lines(path), 1):
        digest = hashlib.sha256(text).digest()
        if number not in known or known[number][0] != digest:
            known[number] = digest, _line(text, number)
        lines.append(known[number][1])
    return lines


@lru_cache(maxsize=2)
def _parsed_lines(_path: Path) -> dict[int, tuple[bytes, _Line]]:
    return {}


def _line(text: bytes, number: int) -> _Line:
    try:
        fields = json.loads(text)
        seen = _observation.validate_python({**fields, "screenshot": b""})
        return _Line(Choice.model_validate(fields), seen)
    except (ValueError, TypeError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        return _Line(Choice(), _NOTHING, f"steps.jsonl, line {number}, is damaged: {cause}.")
