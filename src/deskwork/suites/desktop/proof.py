"""Proving a task: untouched it fails, its solutions pass, and each of its mistakes fails."""

from collections.abc import Iterator
from functools import partial

from deskwork.agents.reference import Reference
from deskwork.core.actions import Done
from deskwork.core.agent import Agent
from deskwork.core.env import Env
from deskwork.core.errors import Fault
from deskwork.core.outcome import Outcome
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake, Task
from deskwork.envs.desktop.env import TaskEnv, owned_by
from deskwork.episode import Episode
from deskwork.store.run_folder import RunFolder
from deskwork.suites.desktop import DesktopEntry
from deskwork.suites.proof import LIMITS, OPTIONS, Player, Proof

LEAST_MISTAKES = 2


def prove(entry: DesktopEntry, seed: int, run: RunFolder, pool: Player) -> Proof:
    """Play each attempt in a fresh sandbox, and stop at the first that ends as it should not."""
    why = next(_objections(entry, seed, run, pool), None)
    return Proof(entry.id, seed, why is None, why)


def _objections(entry: DesktopEntry, seed: int, run: RunFolder, pool: Player) -> Iterator[str]:
    # A task may choose its names as it prepares, so the first episode tells what the others are.
    attempts = [Attempt("the reference")]
    untouched_passes = False

    def open_env(index: int) -> Env:
        env = entry.open(seed, OPTIONS)
        env.has_screen = not index or any(_needs_screen(step) for step in attempts[index].steps)
        return env

    def make_agent(index: int, env: Env) -> Agent:
        nonlocal untouched_passes
        assert isinstance(env, TaskEnv)
        # A check changes nothing, so the reference can follow it on the same desktop.
        if not index and (untouched_passes := _passes_untouched(env)):
            return Reference([])
        with owned_by("task"):
            attempts[:] = _attempts(env.task)
            if apply := attempts[index].apply:
                apply(env.desk)
        return Reference(attempts[index].steps)

    index = 0
    while index < len(attempts):
        folder = run.plan(entry.id, seed, f"{index}-{attempts[index].name}")
        opening, agent = partial(open_env, index), partial(make_agent, index)
        outcome = pool.play(Episode(entry.id, seed, opening, agent, folder, LIMITS))
        if untouched_passes:
            yield f"the untouched state: it must fail, but passes (see {folder.path})"
        if objection := _objection(attempts[index], outcome):
            yield f"{attempts[index].name}: {objection} (see {folder.path})"
        index += 1


def _passes_untouched(env: TaskEnv) -> bool:
    """Check as if the agent had said `done` at once."""
    env.conclusion = Done()
    try:
        return env.evaluate().passed
    finally:
        env.conclusion = None


def _needs_screen(step: Step) -> bool:
    return bool(step.after) or not step.action or step.action["type"] not in ("done", "fail")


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
