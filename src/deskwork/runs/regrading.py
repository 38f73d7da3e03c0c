"""Scoring a run again, with today's checkers on the end states that it kept."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from deskwork.core.actions import Abort, Done, Fail
from deskwork.core.errors import Fault, UsageError
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import Outcome
from deskwork.envs.desktop.end_state import FACTS, EndState, NoEndStateError
from deskwork.envs.desktop.env import TaskEnv
from deskwork.envs.desktop.preparation import NewQuestionError
from deskwork.envs.desktop.restored import RestoredEnv
from deskwork.episode.env_runner import EnvRunner
from deskwork.runs.settings import install_all
from deskwork.store.files import write_whole, writing
from deskwork.store.run_folder import Planned, RunFolder
from deskwork.suites.entry import Entry
from deskwork.suites.stored_tasks import find_tasks
from deskwork.suites.versions import task_set


@dataclass
class Regraded:
    name: str
    before: Outcome
    after: Outcome
    # Why it keeps its earlier verdict.
    why_kept: str | None = None

    @property
    def has_changed(self) -> bool:
        before, after = self.before, self.after
        return (before.status, before.progress) != (after.status, after.progress)


@dataclass
class Regrading:
    old: RunFolder
    # Tasks that the user has named, which stand before those that the run names.
    named: Sequence[str] = ()
    _runners: list[EnvRunner] = field(default_factory=list)

    def find_tasks(self) -> list[Entry]:
        """Today's tasks, for the episodes that have an end state."""
        kept = [p for p in self.old.planned() if (self.old.folder(p).path / FACTS).exists()]
        self._entries, self._missing = find_tasks(self.old, kept, self.named)
        return [*self._entries.values()]

    def new_run(self, out: Path, entries: Sequence[Entry]) -> RunFolder:
        if out.resolve().is_relative_to(self.old.path):
            raise UsageError(f"{out} is within the run that is to be regraded. Choose another.")
        config = self.old.manifest.config | {"regraded_from": self.old.path.name}
        # It takes today's versions only at the end, and only where every verdict is today's.
        old, self._today = self.old.manifest, task_set(entries)
        versions = old.versions | install_all(entries)
        versions.pop("deskwork", None)
        new = RunFolder.create(
            out, "regrade", config, versions, suite=old.suite, task_versions=old.task_versions
        )
        if (attempts := self.old.path / "attempts").is_dir():
            with writing(new.path / "attempts"):
                shutil.copytree(attempts, new.path / "attempts", symlinks=True)
        new.take_plan(self.old.planned())
        return new

    def work(self, new: RunFolder) -> list[Callable[[], Regraded]]:
        return [partial(self._regrade, planned, new) for planned in self.old.planned()]

    def note_versions(self, new: RunFolder, results: Sequence[Regraded]) -> None:
        stale = {r.before.task for r in results if r.why_kept and r.before.score is not None}
        today = self._today["task_versions"]
        renewed = {task: version for task, version in today.items() if task not in stale}
        suite = self._today["suite"] if renewed and not stale else new.manifest.suite
        new.revise(suite=suite, task_versions=new.manifest.task_versions | renewed)

    def close(self) -> None:
        for runner in self._runners:
            runner.abandon()

    def _regrade(self, planned: Planned, new: RunFolder) -> Regraded:
        old, folder = self.old.folder(planned).path, new.folder(planned)
        before = self.old.outcome(planned)
        try:
            after = self._checked(planned, before)
        except NoEndStateError as why:
            result = Regraded(planned.name, before, before, str(why))
        else:
            result = Regraded(planned.name, before, after)
        if old.exists():  # Its outcome is written last, as an episode's is.
            with writing(folder.path):
                last = shutil.ignore_patterns("outcome.json")
                shutil.copytree(old, folder.path, symlinks=True, ignore=last)
        if not result.why_kept:
            folder.finish(result.after)
        elif (old / "outcome.json").is_file():
            write_whole(folder.path / "outcome.json", (old / "outcome.json").read_bytes())
        return result

    def _checked(self, planned: Planned, before: Outcome) -> Outcome:
        folder = self.old.folder(planned).path
        state = EndState.read(folder)
        if before.ending == "fault":  # Its last word is not known.
            raise NoEndStateError("its outcome is missing or damaged")
        if not (entry := self._entries.get(planned.task)):
            raise NoEndStateError(self._missing[planned.task])
        opening = partial(_task_env, entry, planned.seed)
        restoring = partial(self._outcome, lambda: RestoredEnv(opening(), state, folder), before)
        try:
            try:
                return restoring()
            except NewQuestionError:
                # What today's task asks beyond that is answered by a new start of its own.
                with opening() as fresh:
                    state.preparation.answers = (
                        fresh.preparation.answers | state.preparation.answers
                    )
                return restoring()
        except NewQuestionError as error:
            raise NoEndStateError(f"the task prepares in another way each time: {error}") from None
        except Fault as fault:
            if fault.owner != "checker":
                raise NoEndStateError(f"its end state could not be checked: {fault}") from None
            return before.model_copy(update={"checks": []}).with_fault(fault)

    def _outcome(self, open_env: Callable[[], TaskEnv], before: Outcome) -> Outcome:
        self._runners.append(runner := EnvRunner(open_env, Limits()))
        try:
            runner.start()
            verdict = runner.check(_last_word(before))
            after = before.checked(verdict)
            if before.ending != "agent_crash":  # Any other fault was the earlier check's.
                after.fault = after.fault_owner = None
                if runner.env.damage:
                    after.blame_agent(runner.env.damage)
            return after
        finally:
            runner.close(keep_open=False)
            self._runners.remove(runner)


def _last_word(outcome: Outcome) -> Done | Fail | None:
    if outcome.ending == "gave_up":
        return (Abort if outcome.aborted else Fail)(reason=outcome.answer)
    return Done(answer=outcome.answer) if outcome.ending == "done" else None


def _task_env(entry: Entry, seed: int) -> TaskEnv:
    env = entry.open(seed, EnvOptions())
    if not isinstance(env, TaskEnv):
        raise NoEndStateError("it is no desktop task")
    env.has_screen = False
    return env
