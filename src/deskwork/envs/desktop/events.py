"""Letting a task's events happen, and showing their notices to the agent."""

import inspect
import io
import textwrap
import traceback
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from PIL import Image, ImageDraw, ImageFont

from deskwork.core.errors import Fault, headline
from deskwork.core.events import Event
from deskwork.core.observation import Observation
from deskwork.core.pictures import jpeg_of
from deskwork.core.task import Task
from deskwork.envs.desktop.isolation import EventDesk, TaskDesk, WatchDesk

# How often one event may happen after one action.
MAX_REPEATS = 10
MAX_SHOWN = 5


class Events:
    def __init__(self, task: Task, desk: TaskDesk) -> None:
        self.declared = _events_of(task)
        self.happened: list[Event] = []
        # By name: why a `when` could not be answered when last asked, and why a `then` broke.
        self.unanswered: dict[str, Fault] = {}
        self.broken: dict[str, Fault] = {}
        # Those that were still due after `MAX_REPEATS`.
        self.endless: set[str] = set()
        self._desk = desk
        self._settling = False

    def has_happened(self, name: str) -> bool:
        if name not in (names := [event.name for event in self.declared]):
            raise ValueError(f"The task has no event {name!r}. Its events are {names}.")
        return any(event.name == name for event in self.happened)

    def restore(self, names: Sequence[str]) -> None:
        self.happened = [event for event in self.declared if event.name in names]

    def settle(self) -> None:
        """Until none is due. One whose `then` breaks has not happened, and is tried next time."""
        if self._settling:
            return
        self._settling, times = True, Counter[str]()
        self.broken.clear()
        try:
            while event := self._next_due(times):
                times[event.name] += 1
                try:
                    event.then(EventDesk(self._desk))
                    self.happened.append(event)
                except Exception as error:
                    message = f"the event {event.name!r} could not happen: {headline(error)}"
                    self.broken[event.name] = Fault("task", message, _trace(error))
        finally:
            self._settling = False

    def log(self) -> str:
        lines = [
            f"The `when` of {name!r} was false:\n{f.log}" for name, f in self.unanswered.items()
        ]
        return "\n".join(lines + [f"{fault}\n{fault.log}" for fault in self.broken.values()])

    def _next_due(self, times: Counter[str]) -> Event | None:
        with closing(WatchDesk(self._desk)) as watching:
            for event in self.declared:
                is_open = event.repeats or not self.has_happened(event.name)
                if is_open and event.name not in self.broken and self._is_due(event, watching):
                    if times[event.name] < MAX_REPEATS:
                        return event
                    self.endless.add(event.name)
        return None

    def _is_due(self, event: Event, desk: WatchDesk) -> bool:
        self.unanswered.pop(event.name, None)
        try:
            return bool(event.when(desk))
        except Exception as error:  # Whatever it read, the agent may have broken.
            self.unanswered[event.name] = Fault("task", headline(error), _trace(error))
            return False


def with_notices(seen: Observation, events: Sequence[Event]) -> Observation:
    if not (notices := [*dict.fromkeys(event.notice for event in events if event.notice)]):
        return seen
    lines = [f"Notification: {notice}" for notice in notices]
    return replace(
        seen,
        screenshot=_drawn_on(seen.screenshot, notices[-MAX_SHOWN:]),
        text="\n".join([*lines, seen.text]),
        effect=" ".join(filter(None, [seen.effect, *lines])),
    )


def _drawn_on(screenshot: bytes, notices: list[str]) -> bytes:
    """At the bottom right, and only in the picture, so that no notice can take a click."""
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(20)
    right, bottom = picture.width - 16.0, picture.height - 16.0
    for notice in reversed(notices):
        text = textwrap.fill(notice, 44, max_lines=4)
        *_, width, height = pen.multiline_textbbox((0, 0), text, font)
        left, top = right - width - 32, bottom - height - 32
        pen.rounded_rectangle((left, top, right, bottom), 8, "#26292e", "#f5c211", 2)
        pen.multiline_text((left + 16, top + 14), text, "white", font)
        bottom = top - 8
    return jpeg_of(picture)


def _events_of(task: Task) -> list[Event]:
    """A task from before there were events may use the name for something else."""
    try:
        inspect.signature(task.events).bind()
    except TypeError:
        return []
    found = task.events()
    if not isinstance(found, list | tuple) or not any(isinstance(each, Event) for each in found):
        return []
    names = Counter(event.name for event in found)
    if twice := [name for name, count in names.items() if count > 1]:
        raise Fault("task", f"two events are named {twice[0]!r}")
    return [*found]


def _trace(error: Exception) -> str:
    return traceback.format_exc() + (error.log if isinstance(error, Fault) else "")
