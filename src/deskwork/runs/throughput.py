"""Measuring a run as it goes: episodes an hour, and memory for each job."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import psutil

from deskwork.runs.pool import Pool
from deskwork.store.files import WriteError
from deskwork.store.run_folder import Invocation, RunFolder


@contextmanager
def measured(run: RunFolder, pool: Pool, here: bool) -> Iterator[Invocation]:
    """Yield a record in which to count episodes, and store it at the end, even after Ctrl-C."""
    invocation = Invocation(began=datetime.now(UTC), jobs=pool.jobs)
    began, over = time.monotonic(), threading.Event()
    if here:
        threading.Thread(target=_sample, args=(invocation, pool, over), daemon=True).start()
    try:
        yield invocation
    finally:
        over.set()
        invocation.seconds = round(time.monotonic() - began, 3)
        with suppress(WriteError):  # It must not hide why the run stopped.
            run.add_invocation(invocation)


def memory_in_use() -> int:
    """The bytes of this program and all that it has started, with shared pages counted once."""
    total, harness = 0, psutil.Process()
    for process in (harness, *harness.children(recursive=True)):
        with suppress(psutil.Error):
            try:
                sizes = process.memory_full_info()
                total += getattr(sizes, "pss", sizes.uss)
            except psutil.AccessDenied:
                total += process.memory_info().rss
    return total


def _sample(invocation: Invocation, pool: Pool, over: threading.Event) -> None:
    peak, most, pause = 0, 1, 0.5
    while not over.wait(pause):
        used = time.thread_time()
        most = max(most, min(len(pool.running), pool.jobs))
        peak = max(peak, memory_in_use())
        invocation.megabytes_per_job = (peak // most) >> 20
        pause = max(1, 50 * (time.thread_time() - used))  # At most 2% of a core.
