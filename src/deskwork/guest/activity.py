"""Waiting until the desktop is quiet."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from . import display

STILL_SECONDS = 0.15
# A command that has used no processor for this long is waiting, perhaps for the agent.
IDLE_SECONDS = 0.7


class Stat(NamedTuple):
    """What /proc says of one process."""

    pid: int
    name: str
    runnable: bool
    parent: int
    session: int
    # Whether it is a command that a shell is running in the foreground of a terminal.
    command: bool
    ticks: int


def settle(seconds: float, command_seconds: float, ignored_pid: int) -> None:
    """Wait until nothing is drawn and the program in front rests, for `seconds` at most.

    A command at work in the terminal in front is like a page that loads: it gets longer.
    """
    front = next((w["pid"] for w in display.windows() if w["active"]), 0)
    began = busy = time.monotonic()
    worked, ticks = began, 0
    while True:
        now = time.monotonic()
        everyone = list(_processes()) if front != ignored_pid else []
        if any(p.runnable for p in everyone if front in (p.pid, p.parent)):
            busy = now
        commands = _commands(front, everyone)
        if any(p.runnable for p in commands) or ticks != sum(p.ticks for p in commands):
            worked, ticks = now, sum(p.ticks for p in commands)
        if commands and now - worked < IDLE_SECONDS:
            busy = now
        still = now - max(busy, display.watcher().drawn) > STILL_SECONDS
        if still or now - worked > seconds or now - began > command_seconds:
            return
        time.sleep(0.02)


def running_in(terminal_pid: int) -> list[str]:
    """The names of the commands that a terminal is running."""
    return list(dict.fromkeys(p.name for p in _commands(terminal_pid, list(_processes()))))


def _commands(terminal_pid: int, everyone: list[Stat]) -> list[Stat]:
    shells = {p.session for p in everyone if p.parent == terminal_pid}
    return [p for p in everyone if p.command and p.session in shells]


def _processes() -> Iterator[Stat]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It may have ended since the listing.
            head, _, tail = (folder / "stat").read_text(errors="replace").rpartition(") ")
            state, *fields = tail.split()
            parent, group, session, _, foreground, *rest = map(int, fields)
            yield Stat(
                pid=int(folder.name),
                name=head.partition("(")[2],
                runnable=state in "RD",
                parent=parent,
                session=session,
                command=group == foreground != session,
                ticks=rest[5] + rest[6],
            )
