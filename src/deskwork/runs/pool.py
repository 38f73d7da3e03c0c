"""Working on several episodes at once."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from deskwork.core.errors import Fault, ModelRefusedError
from deskwork.core.outcome import Outcome
from deskwork.episode import Gates
from deskwork.runs.capacity import cores, fitting_jobs
from deskwork.store.episode_folder import EpisodeFolder

T = TypeVar("T")

# An agent that answers sooner leaves no idle time in which to warm a desktop.
SLOW_SECONDS = 1


class Playable(Protocol):
    """An episode, here or on another machine."""

    folder: EpisodeFolder
    doing: str
    asked_at: float | None

    @property
    def fault(self) -> Fault | None: ...

    def run(self, gates: Gates) -> Outcome: ...

    def abandon(self) -> None: ...


def default_jobs() -> int:
    """For desktops whose agent does not wait for a model."""
    return fitting_jobs()


class Pool:
    """Threads are enough: the work is done by the processes in the sandboxes.

    `jobs` agents act at once. With `spares`, so many more episodes start early and wait their turn.
    """

    def __init__(self, jobs: int, spares: int = 0) -> None:
        self.jobs = jobs
        self._spares = spares
        # Starting is all processor time, and a crowd of starts would run into their time limits.
        self._gates = Gates(threading.Semaphore(2 * cores()), threading.Semaphore(jobs))
        self._stopped = threading.Event()
        # The episodes under way.
        self.running: list[Playable] = []

    @property
    def stopped(self) -> bool:
        return self._stopped.is_set()

    def __enter__(self) -> None: ...

    def __exit__(self, *_: object) -> None:
        """End whatever is still under way, as after Ctrl-C."""
        self._stopped.set()
        for episode in [*self.running]:
            episode.abandon()

    def play(self, episode: Playable) -> Outcome:
        """Run an episode in such a way that stopping the pool ends it."""
        self.running.append(episode)
        try:
            if self.stopped:
                raise InterruptedError
            outcome = episode.run(self._gates)
            if isinstance(episode.fault, ModelRefusedError):
                raise episode.fault
            return outcome
        finally:
            self.running.remove(episode)

    def each(self, work: Sequence[Callable[[], T]]) -> Iterator[T]:
        """Do the work, and yield each result as it comes."""
        waiting = iter(work)
        results: queue.SimpleQueue[T | BaseException] = queue.SimpleQueue()

        def worker(is_spare: bool) -> None:
            try:
                while is_spare and not self._an_agent_is_slow():
                    if self._stopped.wait(0.2):
                        return
                for piece in waiting:
                    results.put(piece())
            except BaseException as error:
                results.put(error)

        # Daemons, so that an agent stuck in a call cannot keep Ctrl-C from ending the program.
        for index in range(min(self.jobs + self._spares, len(work))):
            threading.Thread(target=worker, args=(index >= self.jobs,), daemon=True).start()
        for _ in work:
            if isinstance(result := results.get(), BaseException):
                raise result
            yield result

    def _an_agent_is_slow(self) -> bool:
        asked = [episode.asked_at for episode in [*self.running]]
        return any(since and time.monotonic() - since > SLOW_SECONDS for since in asked)
