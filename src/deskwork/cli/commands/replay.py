"""`deskwork replay`."""

import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

from deskwork.cli import agent_options as shared
from deskwork.cli.flags import OptionsCommand, from_file, given
from deskwork.cli.options import Jobs, Json, KeepApprovals, Out, OwnTasks, Settings, Yes
from deskwork.core.errors import UsageError


class ReplayCommand(OptionsCommand):
    takes = ("WebOptions", "network", "size", "model", "base_url", "observation")


def replay(
    context: Context,
    source: Annotated[
        Path, Argument(metavar="FILE|RUN", help="A chore from `do --save`, or a run folder.")
    ],
    values: Settings = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Start the chore here instead.")
    ] = None,
    keep_approvals: KeepApprovals = False,
    patience: Annotated[
        float, Option(min=0, max=3600, metavar="SECONDS", help="How long a chore waits for a page.")
    ] = 20,
    download_folder: Annotated[
        Path | None, Option(metavar="DIR", help="Put a chore's files here, not in its run folder.")
    ] = None,
    out: Out = None,
    task: OwnTasks = None,
    jobs: Jobs = None,
    config: shared.Config = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Do a chore or play a run again with no model, on the elements that its actions were for."""
    from deskwork.core.options import NETWORK_OPTIONS

    network = {name: value for name, value in given(context).items() if name in NETWORK_OPTIONS}
    for_chores = values or url or keep_approvals or download_folder
    if source.is_file():
        if "connect_to" in network:
            raise UsageError("--connect-to is for desktops, and a chore has none.")
        own = {"url": url, "keep_approvals": keep_approvals, "patience": patience, "out": out}
        own["download_folder"] = download_folder
        _replay_chore(source, values or [], given(context) | own, as_json)
    elif not source.exists():
        raise UsageError(f"{source} is not a run folder or a chore: there is no such file.")
    elif not config and (for_chores or given(context) != network):
        raise UsageError("A run is played again as it was. Those options are for a chore's file.")
    else:
        _replay_run(
            source, out, task, jobs, yes, as_json, network | {"from_file": from_file(context)}
        )


def _replay_chore(file: Path, settings: list[str], options: dict[str, Any], as_json: bool) -> None:
    from deskwork.chores.parameters import read_settings
    from deskwork.chores.replaying import replay
    from deskwork.cli.commands.do import show_step
    from deskwork.cli.output import print_json, say, stdout_kept_clear
    from deskwork.cli.tables import usage_line
    from deskwork.reports.summary import summarize
    from deskwork.store.run_folder import RunFolder

    with stdout_kept_clear():
        done = replay(file, read_settings(settings), on_step=show_step, **options)
    summary = summarize([RunFolder.open(done.run)])
    if as_json:
        paths = {"picture": done.picture, "mended": done.mended}
        more = {name: path and str(path) for name, path in paths.items()}
        told = {"answer": done.answer, "error": done.error, "step": done.step, "sent": done.sent}
        print_json({**summary, **told, **more, "files": [*map(str, done.files)]})
    else:
        ending = f"Answer: {done.answer}" if done.answer else "Done."
        adopt = shlex.join(["cp", str(done.mended), str(file)])
        is_kept = options["keep_approvals"] and done.ok and not done.mended
        lines = [
            ending if done.ok else f"Stopped. {done.error}",
            done.picture and f"The page then: {done.picture}",
            not done.ok and done.sent and f"Already sent: {', '.join(dict.fromkeys(done.sent))}",
            usage_line(summary["usage"]),
            *(f"File: {file}" for file in done.files),
            done.mended and f"The model mended the chore. To keep that: {adopt}",
            is_kept and f"What you approved is kept in {file}.",
            f"Screenshots, steps and decisions: {done.run}",
        ]
        for line in filter(None, lines):
            say(str(line))
    if not done.ok:
        raise Exit(1)


def _replay_run(
    run: Path,
    out: Path | None,
    task: list[str] | None,
    jobs: int | None,
    yes: bool,
    as_json: bool,
    network: dict[str, Any],
) -> None:
    from deskwork.cli.commands.setup import offer_packages_for
    from deskwork.cli.consent import with_consent
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.cli.progress import live_progress
    from deskwork.cli.tables import show_report
    from deskwork.core.options import EnvOptions
    from deskwork.runs.pool import Pool, default_jobs
    from deskwork.runs.replaying import options_of, plan_replay, replayable
    from deskwork.store.run_folder import RunFolder
    from deskwork.suites.stored_tasks import find_tasks

    with stdout_kept_clear():
        old = RunFolder.open(run)
        entries, missing = find_tasks(old, replayable(old), task or [])
        if missing:
            raise UsageError("\n".join([*missing.values()][:5]))
        options = EnvOptions.checked(**options_of(old), **network)
        _, options = with_consent([*entries.values()], options, every=True)
        offer_packages_for([*entries.values()], yes)
        pool = Pool(jobs or default_jobs())
        new, work = plan_replay(old, entries, options, out, pool)
        with closing(new), live_progress(pool, len(work)) as finished, pool:
            for outcome in pool.each(work):
                finished(outcome.status, outcome.status, f"{outcome.task}, seed {outcome.seed}")
    if show_report(new, as_json)["errors"]:
        raise Exit(1)
