"""Planning a run: one agent on some tasks at some seeds."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from deskwork.agents.reference import Reference
from deskwork.core.agent import Agent
from deskwork.core.env import Env
from deskwork.core.errors import UsageError
from deskwork.core.options import EnvOptions, Limits
from deskwork.envs.desktop.env import TaskEnv, owned_by
from deskwork.episode import Episode
from deskwork.store.run_folder import RunFolder
from deskwork.suites.desktop import DesktopEntry
from deskwork.suites.entry import Entry


def refuse_mismatch(agent: type[Agent], entries: Sequence[Entry], options: EnvOptions) -> None:
    """An agent that cannot work on a task is refused before anything starts."""
    for entry in entries:
        if agent is Reference and not isinstance(entry, DesktopEntry):
            raise UsageError(f"{entry.id} has no reference solution.")
        if lacking := set(getattr(agent, "needs", ())) - entry.abilities(options):
            raise UsageError(
                f"{agent.__name__} needs {', '.join(sorted(lacking))} actions, "
                f"which are not allowed on {entry.id} with these options."
            )


def install_all(entries: Sequence[Entry]) -> dict[str, str]:
    """Install what the tasks need, and return its versions."""
    versions: dict[str, str] = {}
    for entry in {entry.apps: entry for entry in entries}.values():
        entry.install()
        versions |= entry.versions()
    return versions


def plan_run(
    entries: Sequence[Entry],
    agent: type[Agent],
    agent_name: str,
    seeds: Sequence[int],
    options: EnvOptions,
    limits: Limits,
    out: Path | None,
) -> tuple[RunFolder, list[Episode]]:
    config = {"agent": agent_name, "seeds": [*seeds], **options.model_dump(), **limits.model_dump()}
    run = RunFolder.create(out, agent_name, config, install_all(entries))

    def make_agent(env: Env) -> Agent:
        if agent is Reference and isinstance(env, TaskEnv):
            with owned_by("task"):
                return Reference(env.task.steps())
        return agent()

    return run, [
        Episode(
            entry.id,
            seed,
            partial(entry.open, seed, options),
            make_agent,
            run.plan(entry.id, seed),
            limits,
        )
        for entry in entries
        for seed in seeds
    ]
