"""Keeping what runs in the sandbox from taking the whole machine, with no need for cgroups."""

import os
import re
import resource
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

from . import nesting

_PAUSE_SECONDS = 0.5
_THREADS_FOR_EACH_PROCESS = 16

_passed: list[str] = []


def enforce(memory_bytes: int, processes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # An older kernel counts all of the user's threads, in other sandboxes too.
    if [int(part) for part in re.findall(r"\d+", os.uname().release)[:2]] >= [5, 14]:
        with suppress(ValueError):  # The host's own limit is lower.
            resource.setrlimit(resource.RLIMIT_NPROC, (processes * _THREADS_FOR_EACH_PROCESS,) * 2)
    threading.Thread(target=_watch, args=(memory_bytes, processes), daemon=True).start()


def passed() -> str | None:
    """The limit for which every program was ended, if there is one."""
    return _passed[0] if _passed else None


def full(folders: list[str]) -> list[str]:
    return [folder for folder in folders if not os.statvfs(folder).f_bavail]


def _watch(memory_bytes: int, processes: int) -> None:
    while True:
        time.sleep(_PAUSE_SECONDS)
        found = [entry for entry in Path("/proc").iterdir() if entry.name.isdigit()]
        if len(found) > processes:
            _passed.append(f"{processes:,} processes")
        # The cheap sum counts shared pages many times, so the costly one has the last word.
        elif all(sum(map(size, found)) > memory_bytes for size in (_resident, _proportional)):
            _passed.append(f"{memory_bytes / 2**30:g} GB of memory")
        else:
            continue
        _end_programs()


def _end_programs() -> None:
    """All but the guests, which still have to answer."""
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGSTOP)  # At once, so that none can fork.
    guests = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            parent = int((folder / "stat").read_bytes().rpartition(b") ")[2].split()[1])
            if nesting.nested.keys() & {int(folder.name), parent}:
                guests.append(int(folder.name))
            elif folder.name != "1":
                os.kill(int(folder.name), signal.SIGKILL)
    for pid in guests:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def _resident(process: Path) -> int:
    try:
        return int((process / "statm").read_bytes().split()[1]) * resource.getpagesize()
    except (OSError, IndexError):
        return 0


def _proportional(process: Path) -> int:
    try:
        share = re.search(rb"^Pss: +(\d+)", (process / "smaps_rollup").read_bytes(), re.MULTILINE)
    except OSError:
        share = None
    return int(share[1]) << 10 if share else _resident(process)
