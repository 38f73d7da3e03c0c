"""`deskwork run`."""

from functools import partial
from typing import Annotated

from typer import Exit, Option

from deskwork.cli.options import Jobs, Json, Out, Seeds, Tasks, Yes, distinct, read_size


def run(
    tasks: Tasks,
    agent: Annotated[
        str, Option(help="follow, reference, noop, or your own module:Class.")
    ] = "follow",
    instruction: Annotated[
        str | None,
        Option(metavar="abstract|verbose", help="[default: verbose for follow, else abstract]"),
    ] = None,
    seed: Seeds = None,
    jobs: Jobs = None,
    out: Out = None,
    max_steps: Annotated[int, Option(help="End an episode after so many actions.")] = 100,
    max_seconds: Annotated[float, Option(help="End an episode after so long.")] = 1800,
    size: Annotated[str, Option(help="The desktop's size.")] = "1920x1080",
    code: Annotated[bool, Option(help="Allow python actions.")] = True,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Run an agent on tasks, and score it."""
    from deskwork.agents.catalog import agent_class
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.cli.progress import live_progress
    from deskwork.cli.report import show_report
    from deskwork.cli.setup import offer_packages_for
    from deskwork.core.options import EnvOptions, Limits
    from deskwork.runs.pool import Pool, default_jobs
    from deskwork.runs.run import plan_run, refuse_mismatch
    from deskwork.suites.selection import select

    with stdout_kept_clear():
        entries, kind = select(tasks), agent_class(agent)
        instruction = instruction or getattr(kind, "instruction", None) or "abstract"
        options = EnvOptions.checked(instruction=instruction, size=read_size(size), code=code)
        limits = Limits.checked(max_steps=max_steps, max_seconds=max_seconds)
        refuse_mismatch(kind, entries, options)
        offer_packages_for(entries, yes)
        folder, episodes = plan_run(entries, kind, agent, distinct(seed), options, limits, out)
        pool = Pool(jobs or default_jobs())
        with live_progress(pool, len(episodes)) as finished, pool:
            for outcome in pool.each([partial(pool.play, episode) for episode in episodes]):
                finished(outcome.status, outcome.status, f"{outcome.task}, seed {outcome.seed}")
    if show_report([folder], as_json)["errors"]:
        raise Exit(1)
