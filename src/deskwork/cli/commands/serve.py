"""`deskwork serve`."""

import math
import os
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from deskwork.cli.commands.setup import offer_packages_for
from deskwork.cli.flags import RayCommand, given
from deskwork.cli.options import TASKS_HELP, Out, Ray, Split, Yes
from deskwork.core.errors import UsageError

if TYPE_CHECKING:
    from deskwork.server.worker import Settings
    from deskwork.suites.entry import Entry

_FREE_HAND = "Do on this website what the user has asked of you."
_NEED_HTTP = ("reward", "jobs", "idle_seconds", "record", "ray")


class ServeCommand(RayCommand):
    takes = ("EnvOptions", "WebOptions", "max_steps", "max_seconds", "image_edge")


def serve(
    context: Context,
    tasks: Annotated[
        list[str] | None, Argument(metavar="[TASKS]...", help=f"{TASKS_HELP} [default: demo]")
    ] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Offer this website, as web/site.")
    ] = None,
    out: Out = None,
    http: Annotated[
        str | None,
        Option(
            metavar="[HOST:]PORT",
            help="Serve many episodes at once, by OpenEnv and MCP. "
            "They have no time limit unless you give --max-seconds.",
        ),
    ] = None,
    reward: Annotated[
        Literal["score", "progress"], Option(help="With --http: what an episode's end pays.")
    ] = "score",
    jobs: Annotated[
        int | None,
        Option(min=1, max=4096, help="With --http: episodes at once. [default: by free memory]"),
    ] = None,
    idle_seconds: Annotated[
        float, Option(min=1, help="With --http: end an episode whose client is silent so long.")
    ] = 3600,
    record: Annotated[bool, Option(help="With --http: keep a run folder.")] = True,
    ray: Ray = None,
    yes: Yes = False,
    split: Split = None,
) -> None:
    """Offer tasks, or a website, to an MCP client, or with --http to trainers."""
    if not find_spec("mcp"):
        raise UsageError(
            "serve needs the mcp extra. In Deskwork's checkout: pip install -e '.[mcp]'"
        )
    for name in _NEED_HTTP:
        source = context.get_parameter_source(name)
        if http is None and source and source.name != "DEFAULT":
            raise UsageError(f"--{name.replace('_', '-')} is for a server with --http.")
    if out and not record:
        raise UsageError("Give either --out or --no-record.")
    from deskwork.cli.consent import with_consent
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.core.agent import AgentOptions
    from deskwork.core.options import EnvOptions, Limits
    from deskwork.interop import mcp_server
    from deskwork.server.worker import Settings
    from deskwork.suites.selection import runnable, select
    from deskwork.suites.web import WebEntry
    from deskwork.suites.web.task_list import WebTask

    # A trainer's episodes wait while it generates and learns, so by default that costs no time.
    values = ({} if http is None else {"max_seconds": math.inf}) | given(context)
    options, limits = EnvOptions.among(values), Limits.among(values)
    image_edge = AgentOptions.among(values).image_edge
    with stdout_kept_clear():
        entries = runnable(select(tasks or ["demo"], split)) if tasks or not url else []
        entries += [WebEntry.of(WebTask("site", _FREE_HAND, url))] if url else []
        entries, options = with_consent(entries, options)
        for entry in entries:
            entry.check_options(options)
    if http is not None:
        _serve_http(context, entries, Settings(options, limits, image_edge))
        return
    with stdout_kept_clear():
        offer_packages_for(entries, yes)
        tools = mcp_server.Tools(entries, options, limits, out, image_edge)
    mcp_server.serve(tools)


def _serve_http(context: Context, entries: "list[Entry]", settings: "Settings") -> None:
    from deskwork.cli.output import say
    from deskwork.core.agent import AgentOptions
    from deskwork.runs.cluster import Cluster, check_for_cluster, connected
    from deskwork.runs.driven import new_run
    from deskwork.runs.scheduler import Install
    from deskwork.runs.settings import RunSettings, install_all
    from deskwork.server import app, web
    from deskwork.server.actors import on_cluster
    from deskwork.server.processes import on_this_machine

    own, (options, limits, image_edge) = context.params, settings
    chosen = os.environ.pop("DESKWORK_TOKEN", None)
    with ExitStack() as held:
        listener = held.enter_context(web.listen(own["http"]))
        install: Install = install_all
        if own["ray"] is None:
            offer_packages_for(entries, own["yes"])
            workers = on_this_machine(entries, settings, own["jobs"])
        else:
            idle = RunSettings("noop", AgentOptions(), options, limits)
            check_for_cluster(entries, idle)
            cluster = Cluster(held.enter_context(connected(own["ray"])), entries, idle, own["yes"])
            workers, install = on_cluster(cluster, entries, settings, own["jobs"]), cluster.install
        run = None
        if own["record"]:
            out = Path(own["out"]) if own["out"] else None
            run = new_run("server", entries, options, limits, out, image_edge, install)
            held.enter_context(closing(run))
            say(f"Recording in {run.path}")
        else:
            install(entries)
        site = app.site_for(entries, workers, limits, run, own["reward"], own["idle_seconds"])
        token = chosen or web.new_token()
        if not chosen:
            say(f"Give clients this token: DESKWORK_TOKEN={token}")
        say(f"Serving at {web.url_of(listener)} (tasks: {len(entries)}, jobs: {workers.jobs})")
        app.serve(site, token, listener)
