"""A task that a person works by hand."""

import threading
from pathlib import Path

from deskwork.core.actions import Done, Fail
from deskwork.core.errors import Fault, SetupError
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import PERSON, Outcome
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.runs.driven import Driven, new_run
from deskwork.suites.desktop import SandboxEntry

MAX_SECONDS = 24 * 3600


class ManualPlay:
    """The first check is the score, as for an agent. The desktop stays, to be checked again."""

    def __init__(
        self, entry: SandboxEntry, seed: int, options: EnvOptions, out: Path | None
    ) -> None:
        limits = Limits(max_seconds=MAX_SECONDS)
        self.task, self.seed = entry.id, seed
        self.run = new_run(PERSON, [entry], options, limits, out)
        self._driven = Driven(entry, seed, self.run, options, limits, keep_open=True)
        self._checking = threading.Lock()
        self.instruction = self._driven.turn.instruction
        if failure := self._driven.turn.outcome:
            self.close()
            raise SetupError(
                f"{entry.id} did not start: {failure.fault}. See {self._driven.folder.path}"
            )
        assert isinstance(self._driven.env, SandboxEnv)
        self.env = self._driven.env
        # Their hands are not seen, so what they close or end must not count as a fault of ours.
        self.env.used |= {"click", "type", "press"}
        # Every check so far, the first of which is in the run folder.
        self.outcomes: list[Outcome] = []

    def check(self, answer: str | None, *, give_up: bool) -> None:
        last_word = Fail(reason=answer) if give_up else Done(answer=answer)
        with self._checking:
            if self.outcomes:
                self.outcomes.append(self._check_again(last_word))
            elif outcome := self._driven.act(last_word).outcome:
                self.outcomes.append(outcome)

    def close(self) -> None:
        self._driven.abandon()
        self.run.close()

    def _check_again(self, last_word: Done | Fail) -> Outcome:
        blank = Outcome(task=self.task, seed=self.seed)
        try:
            self.env.step(last_word)
            return blank.checked(self.env.evaluate())
        except Fault as fault:
            return blank.with_fault(fault)
