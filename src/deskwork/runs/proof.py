"""Proving a task: untouched it fails, its solutions pass, and each of its mistakes fails."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from deskwork.agents.reference import Reference
from deskwork.core.agent import Agent
from deskwork.core.env import Env
from deskwork.core.errors import Fault
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import Outcome
from deskwork.core.task import Attempt, Mistake, Task
from deskwork.envs.desktop.env import TaskEnv, owned_by
from deskwork.episode import Episode
from deskwork.runs.pool import Pool
from deskwork.store.run_folder import RunFolder
from deskwork.suites.desktop import DesktopEntry

LEAST_MISTAKES = 2
# Without code, so that the reference can pass only through the screen.
OPTIONS = EnvOptions(instruction="verbose", code=False)
LIMITS = Limits(max_steps=500)


@dataclass(frozen=True)
class Proof:
    task: str
    seed: int
    proved: bool
    why: str | None = None
    # Whether an earlier proof of the same code was taken.
    remembered: bool = False


def prove(entry: DesktopEntry, seed: int, run: RunFolder, pool: Pool) -> Proof:
    """Play each attempt in a fresh sandbox, and stop at the first that ends as it should not."""
    why = next(_objections(entry, seed, run, pool), None)
    return Proof(entry.id, seed, why is None, why)


def _objections(entry: DesktopEntry, seed: int, run: RunFolder, pool: Pool) -> Iterator[str]:
    # A task may choose its names as it prepares, so the first episode tells what the others are.
    attempts: list[Attempt] = [Mistake("the untouched state")]

    def make_agent(index: int, env: Env) -> Agent:
        assert isinstance(env, TaskEnv)
        with owned_by("task"):
            attempts[1:] = _attempts(env.task)
            if apply := attempts[index].apply:
                apply(env.desk)
        return Reference(attempts[index].steps)

    index = 0
    while index < len(attempts):
        attempt = attempts[index]
        folder = run.plan(entry.id, seed, f"{index}-{attempt.name}")
        opening = partial(entry.open, seed, OPTIONS)
        episode = Episode(entry.id, seed, opening, partial(make_agent, index), folder, LIMITS)
        if objection := _objection(attempt, pool.play(episode)):
            yield f"{attempt.name}: {objection} (see {folder.path})"
        index += 1


def _attempts(task: Task) -> list[Attempt]:
    mistakes = task.mistakes()
    if len(mistakes) < LEAST_MISTAKES:
        raise Fault("task", f"it has {len(mistakes)} mistakes and needs {LEAST_MISTAKES}")
    if idle := [mistake.name for mistake in mistakes if not mistake.steps and not mistake.apply]:
        raise Fault("task", f"the mistake {idle[0]!r} has neither steps nor apply")
    return [Attempt("the reference", task.steps()), *mistakes, *task.alternatives()]


def _objection(attempt: Attempt, outcome: Outcome) -> str | None:
    if outcome.fault or outcome.ending not in ("done", "gave_up"):
        return outcome.fault or f"it ended early ({outcome.ending})"
    failed = [check for check in outcome.checks if not check.passed]
    if not isinstance(attempt, Mistake):
        said = (f"{c.name!r} (expected {c.expected}, found {c.found})" for c in failed)
        return f"it must pass, but fails {'; '.join(said)}" if failed else None
    if not failed:
        return "it must fail, but passes"
    if attempt.caught_by and attempt.caught_by not in [check.name for check in failed]:
        return f"it must fail {attempt.caught_by!r}, but fails only {[c.name for c in failed]}"
    return None
