"""The one loop, with its actions coming from outside, one call at a time."""

import queue
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from deskwork.core.actions import ActionLike, Done, Fail
from deskwork.core.env import Env
from deskwork.core.errors import Fault
from deskwork.core.observation import Observation
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import Outcome
from deskwork.episode import Episode
from deskwork.runs.settings import install_all
from deskwork.store.run_folder import RunFolder
from deskwork.suites.entry import Entry


@dataclass(frozen=True)
class Turn:
    """The screen while the episode goes on, and then its outcome."""

    instruction: str = ""
    seen: Observation | None = None
    outcome: Outcome | None = None


def new_run(
    way_in: str, entries: Sequence[Entry], options: EnvOptions, limits: Limits, out: Path | None
) -> RunFolder:
    config = {"agent": way_in, **options.model_dump(mode="json"), **limits.model_dump()}
    return RunFolder.create(out, way_in, config, install_all(entries))


class Driven:
    def __init__(
        self,
        entry: Entry,
        seed: int,
        run: RunFolder,
        options: EnvOptions,
        limits: Limits,
        *,
        keep_open: bool = False,
    ) -> None:
        self.folder = run.plan(entry.id, seed)
        self._actions: queue.SimpleQueue[ActionLike] = queue.SimpleQueue()
        self._turns: queue.SimpleQueue[Turn] = queue.SimpleQueue()
        self._calling = threading.RLock()
        self.ended = threading.Event()
        web = options.web.model_copy(update={"download_folder": self.folder.path / "downloads"})
        opening = partial(entry.open, seed, options.model_copy(update={"web": web}))
        relay = _Relay(self._turns, self._actions)
        self._episode = Episode(entry.id, seed, opening, lambda _: relay, self.folder, limits)
        self._episode.outcome.facets, self._episode.outcome.caveat = entry.facets, entry.caveat
        self._episode.keep_open = keep_open
        threading.Thread(target=self._run, daemon=True).start()
        try:
            self.turn = self._turns.get()
        except BaseException:
            self.abandon()
            raise

    @property
    def env(self) -> Env | None:
        return self._episode.env

    def abandon(self) -> None:
        """Close its environment. If it has no outcome yet, it gets none."""
        self._episode.abandon()

    def look(self) -> Turn:
        """Look afresh. It costs no step."""
        with self._calling:
            if self._is_over() or not self._episode.env:
                return self.turn
            try:
                self.turn = replace(self.turn, seen=self._episode.env.observe())
            except Fault:
                return self.act({"type": "wait", "seconds": 0})  # The loop names and records it.
            return self.turn

    def act(self, action: ActionLike) -> Turn:
        with self._calling:
            if not self._is_over():
                self._actions.put(action)
                self.turn = self._turns.get()
            return self.turn

    def finish(self, answer: str | None = None, *, give_up: bool = False) -> Turn:
        return self.act(Fail(reason=answer) if give_up else Done(answer=answer))

    def _is_over(self) -> bool:
        if not self._turns.empty():  # The time limit has ended it since the last call.
            self.turn = self._turns.get()
        return self.turn.outcome is not None

    def _run(self) -> None:
        try:
            outcome = self._episode.run()
        except Exception as error:  # The caller is waiting, and must hear of it.
            outcome = self._episode.outcome.with_fault(Fault("harness", str(error)))
        self._turns.put(Turn(outcome=outcome))
        self._actions.put(Done())  # For a relay that is still waiting.
        self.ended.set()


@dataclass(frozen=True)
class _Relay:
    turns: queue.SimpleQueue[Turn]
    actions: queue.SimpleQueue[ActionLike]

    def act(self, instruction: str, seen: Observation) -> ActionLike:
        self.turns.put(Turn(instruction, seen))
        return self.actions.get()
