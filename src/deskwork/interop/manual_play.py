"""A task that a person works by hand."""

import threading
from pathlib import Path

from deskwork.core.actions import Done, Fail
from deskwork.core.errors import Fault, SetupError
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import PERSON, Outcome
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.runs.driven import new_episode, new_run
from deskwork.suites.desktop import SandboxEntry

LIMITS = Limits(max_seconds=24 * 3600)


class ManualPlay:
    """The first check is the score, as for an agent. The desktop stays, to be checked again."""

    def __init__(
        self,
        entry: SandboxEntry,
        seed: int,
        options: EnvOptions,
        out: Path | None,
        limits: Limits = LIMITS,
    ) -> None:
        self.task, self.seed = entry.id, seed
        self.run = new_run(PERSON, [entry], options, limits, out)
        self._episode = episode = new_episode(entry, seed, self.run, options, limits)
        episode.keep_open = True
        self._checking = threading.Lock()
        if not episode.start():
            self.close()
            why = f"{episode.outcome.fault}. See {episode.folder.path}"
            raise SetupError(f"{entry.id} did not start: {why}")
        assert isinstance(episode.env, SandboxEnv)
        self.env, self.instruction = episode.env, episode.instruction
        self.env.allow_unseen_input()
        # Every check so far, the first of which is in the run folder.
        self.outcomes: list[Outcome] = []

    def check(self, answer: str | None, *, give_up: bool) -> None:
        with self._checking:
            if self.outcomes:
                last_word = Fail(reason=answer) if give_up else Done(answer=answer)
                self.outcomes.append(self._check_again(last_word))
            else:
                self.outcomes.append(self._episode.finish(answer, give_up=give_up))

    def close(self) -> None:
        self._episode.abandon()
        self.run.close()

    def _check_again(self, last_word: Done | Fail) -> Outcome:
        blank = Outcome(task=self.task, seed=self.seed)
        try:
            return blank.checked(self._episode.check(last_word))
        except Fault as fault:
            return blank.with_fault(fault)
