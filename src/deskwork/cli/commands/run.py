"""`deskwork run`."""

import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option, confirm

from deskwork.cli import agent_options as shared
from deskwork.cli.flags import RayCommand
from deskwork.cli.options import (
    Domains,
    Jobs,
    Json,
    ListenAll,
    OpenBrowser,
    OwnTasks,
    Port,
    Ray,
    Seeds,
    Split,
    Tags,
    Tasks,
    Yes,
)


class RunCommand(RayCommand):
    takes = ("AgentOptions", "EnvOptions", "Limits", "WebOptions")


def run(
    context: Context,
    tasks: Tasks,
    agent: shared.AgentName = None,
    agent_command: Annotated[
        str | None,
        Option(metavar="COMMAND", help="A program to be the agent, started for each episode."),
    ] = None,
    hide: Annotated[
        list[Path] | None, Option(metavar="PATH", help="One more path to hide from that program.")
    ] = None,
    hiding: Annotated[
        bool, Option(help="Hide the tasks' source and the run folders from that program.")
    ] = True,
    seed: Seeds = None,
    seeds: Annotated[
        str | None, Option(metavar="N|A-B,C", help="The first N seeds, or those listed.")
    ] = None,
    repeats: Annotated[int, Option(min=1, help="Plays of each task at each seed.")] = 1,
    jobs: Jobs = None,
    warm: Annotated[bool, Option(help="Start the next desktop while the model thinks.")] = True,
    retries: Annotated[
        int, Option(min=0, max=20, help="More attempts after a harness or application fault.")
    ] = 2,
    ray: Ray = None,
    again: Annotated[
        bool,
        Option("--again", help="On resuming, start web jobs again that may have sent something."),
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The run folder, new or to resume. [default: under ./runs]"),
    ] = None,
    video: Annotated[
        bool, Option("--video", help="Record each desktop episode as an MP4. It needs ffmpeg.")
    ] = False,
    watch: Annotated[
        bool, Option("--watch", help="Show the agents at work, live, in a browser.")
    ] = False,
    port: Port = 0,
    listen_all: ListenAll = False,
    browser: OpenBrowser = True,
    judge: shared.Judge = None,
    config: shared.Config = None,
    domain: Domains = None,
    tag: Tags = None,
    split: Split = None,
    task: OwnTasks = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Run an agent on tasks, and score it."""
    from deskwork.cli.commands.setup import offer_packages_for
    from deskwork.cli.commands.view import announce
    from deskwork.cli.consent import with_consent
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.cli.progress import play_pending
    from deskwork.cli.tables import show_report
    from deskwork.core.errors import UsageError
    from deskwork.envs.desktop.vnc import live_view
    from deskwork.runs.installing import Installer
    from deskwork.runs.scheduler import Install, MakeEpisode, Scheduler, open_run
    from deskwork.suites import failed
    from deskwork.suites.desktop import SandboxEntry
    from deskwork.suites.selection import narrowed, runnable, select

    if agent_command is None:
        if hide or not hiding:
            raise UsageError("--hide and --no-hiding are for a run with --agent-command.")
    elif agent:
        raise UsageError("Give either --agent or --agent-command.")
    elif ray is not None:
        raise UsageError("--agent-command runs a program of this machine, so it takes no --ray.")
    elif hide and not hiding:
        raise UsageError("Give either --hide or --no-hiding.")
    elif not find_spec("mcp"):
        raise UsageError(
            "--agent-command needs the mcp extra. In Deskwork's checkout: pip install -e '.[mcp]'"
        )
    if task and split:
        raise UsageError("Give either --task or --split.")
    with stdout_kept_clear(), ExitStack() as held:
        chosen = failed.failed_tasks(tasks, task) if task else select(tasks, split)
        entries = runnable(narrowed(chosen, domain or (), tag or ()))
        settings = shared.read_settings(context)
        entries, options = with_consent(entries, settings.env_options)
        settings = replace(settings, env_options=options)
        if not (seed or seeds):
            settings = replace(settings, own_seeds=failed.seeds_in(tasks))
        if agent_command is not None:
            from deskwork.server.program.hiding import Hidden
            from deskwork.server.program.settings import ProgramSettings

            runs = [*failed.runs_in(tasks), *filter(None, [out])]
            hidden = Hidden.of(entries, runs, hide or ()) if hiding else None
            settings = ProgramSettings.of(settings, agent_command, hidden)
        settings.check(entries)
        has_desktops = any(isinstance(entry, SandboxEntry) for entry in entries)
        if watch and ray is not None:
            raise UsageError(
                "--watch is for this machine. Follow a run on Ray with `deskwork view`."
            )
        if video and not has_desktops:
            raise UsageError("--video records desktops, and none of these tasks has one.")
        make: MakeEpisode
        installer = Installer()
        install: Install = installer.install
        if ray is None:
            to_watch = [live_view()] if watch and has_desktops else []
            offer_packages_for(entries, yes, [*settings.applications, *to_watch])
            pool, make = settings.pool(entries, jobs, warm), settings.episode
        else:
            from deskwork.runs.cluster import Cluster, check_for_cluster, connected

            check_for_cluster(entries, settings)
            cluster = Cluster(held.enter_context(connected(ray)), entries, settings, yes)
            pool, make, install = cluster.pool(jobs), cluster.episode, cluster.install
        folder = held.enter_context(closing(open_run(entries, settings, out, install)))
        scheduler = Scheduler(folder, entries, settings, retries, installer.failures)
        work = scheduler.pending(pool, make, lambda task: again or _consents_to_repeat(task))
        if watch:
            from deskwork.viewer.watch import watched

            viewer = held.enter_context(watched(folder, pool, port, listen_all))
            announce("Watch", viewer, browser)
        animated = not settings.needs_terminal(entries)
        play_pending(folder, pool, work, animated, here=ray is None, held_back=scheduler.held_back)
    if show_report(folder, as_json)["errors"]:
        raise Exit(1)


def _consents_to_repeat(task: str) -> bool:
    if not sys.stdin.isatty():
        print("It is not started again. To do that, add --again.", file=sys.stderr)
        return False
    return confirm(f"Start {task} again from its beginning?", err=True)
