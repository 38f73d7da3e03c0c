"""`deskwork replay`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from deskwork.cli.options import Jobs, Json, Out, OwnTasks, Yes


def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder. It is not changed.")],
    out: Out = None,
    task: OwnTasks = None,
    jobs: Jobs = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Play a run again with no model: the same actions, on the elements that they were aimed at."""
    from deskwork.cli.commands.setup import offer_packages_for
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.cli.progress import live_progress
    from deskwork.cli.tables import show_report
    from deskwork.core.errors import UsageError
    from deskwork.runs.pool import Pool, default_jobs
    from deskwork.runs.replaying import plan_replay, replayable
    from deskwork.runs.stored_tasks import find_tasks
    from deskwork.store.run_folder import RunFolder

    with stdout_kept_clear():
        old = RunFolder.open(run)
        entries, missing = find_tasks(old, replayable(old), task or [])
        if missing:
            raise UsageError("\n".join([*missing.values()][:5]))
        offer_packages_for([*entries.values()], yes)
        pool = Pool(jobs or default_jobs())
        new, work = plan_replay(old, entries, out, pool)
        with closing(new), live_progress(pool, len(work)) as finished, pool:
            for outcome in pool.each(work):
                finished(outcome.status, outcome.status, f"{outcome.task}, seed {outcome.seed}")
    if show_report([new], as_json)["errors"]:
        raise Exit(1)
