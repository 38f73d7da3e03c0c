"""Working on several episodes at once."""

import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from deskwork.core.errors import ModelRefusedError
from deskwork.core.outcome import Outcome
from deskwork.episode import Episode

T = TypeVar("T")


def default_jobs() -> int:
    """An application that is starting keeps about one core busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


class Pool:
    """Threads are enough: the work is done by the processes in the sandboxes."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._stopped = threading.Event()
        # The episodes under way.
        self.running: list[Episode] = []

    def __enter__(self) -> None: ...

    def __exit__(self, *_: object) -> None:
        """End whatever is still under way, as after Ctrl-C."""
        self._stopped.set()
        for episode in [*self.running]:
            episode.abandon()

    def play(self, episode: Episode) -> Outcome:
        """Run an episode in such a way that stopping the pool ends it."""
        self.running.append(episode)
        try:
            if self._stopped.is_set():
                raise InterruptedError
            outcome = episode.run()
            if isinstance(episode.fault, ModelRefusedError):
                raise episode.fault
            return outcome
        finally:
            self.running.remove(episode)

    def each(self, work: Sequence[Callable[[], T]]) -> Iterator[T]:
        """Do the work, and yield each result as it comes."""
        waiting = iter(work)
        results: queue.SimpleQueue[T | BaseException] = queue.SimpleQueue()

        def worker() -> None:
            try:
                for piece in waiting:
                    results.put(piece())
            except BaseException as error:
                results.put(error)

        # Daemons, so that an agent stuck in a call cannot keep Ctrl-C from ending the program.
        for _ in range(min(self._jobs, len(work))):
            threading.Thread(target=worker, daemon=True).start()
        for _ in work:
            if isinstance(result := results.get(), BaseException):
                raise result
            yield result
