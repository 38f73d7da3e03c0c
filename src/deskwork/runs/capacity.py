"""How many episodes a machine can take at once."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from deskwork.core.agent import AgentOptions
from deskwork.suites.entry import DESKTOP_BYTES, Entry

MOST_BY_DEFAULT = 32
# One warm desktop stands ready for so many jobs.
JOBS_FOR_EACH_SPARE = 4

_CGROUP = Path("/sys/fs/cgroup")


def cores(cgroup: Path = _CGROUP) -> int:
    """A container sees all of its host's cores, and its quota says how many it may use."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, (cgroup / "cpu.max").read_text().split())
        return min(count or 1, math.ceil(quota / period))
    return count or 1


def free_bytes(cgroup: Path = _CGROUP) -> int:
    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        return min(free, int((cgroup / "memory.max").read_text()))
    return free


def bytes_for_each(entries: Sequence[Entry]) -> int:
    return max(entry.memory_bytes for entry in entries)


def jobs_for_each_core(options: AgentOptions) -> int:
    """An episode keeps about one core busy, except while it waits for a model elsewhere."""
    return 4 if options.model and not options.model.startswith(("local:", "ollama:")) else 1


def fitting_jobs(each_core: int = 1, each_bytes: int = DESKTOP_BYTES) -> int:
    room = free_bytes() // each_bytes
    by_memory = room * JOBS_FOR_EACH_SPARE // (JOBS_FOR_EACH_SPARE + 1)
    return max(1, min(cores() * each_core, by_memory, MOST_BY_DEFAULT))


def fitting_spares(jobs: int) -> int:
    """How many desktops may warm beside these jobs."""
    return max(0, min(math.ceil(jobs / JOBS_FOR_EACH_SPARE), free_bytes() // DESKTOP_BYTES - jobs))
