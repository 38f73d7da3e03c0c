"""`deskwork serve`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Argument, Context, Option

from deskwork.cli.flags import OptionsCommand, given
from deskwork.cli.options import TASKS_HELP, Out
from deskwork.core.errors import UsageError

_FREE_HAND = "Do on this website what the user has asked of you."


class ServeCommand(OptionsCommand):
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
) -> None:
    """Offer tasks, or a website, to an MCP client over standard input and output."""
    if not find_spec("mcp"):
        raise UsageError(
            "serve needs the mcp extra. In Deskwork's checkout: pip install -e '.[mcp]'"
        )
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.core.options import EnvOptions, Limits
    from deskwork.interop import mcp_server
    from deskwork.suites.selection import runnable, select
    from deskwork.suites.web import WebEntry
    from deskwork.suites.web.task_list import WebTask

    options, limits = EnvOptions.among(given(context)), Limits.among(given(context))
    with stdout_kept_clear():
        entries = runnable(select(tasks or ["demo"])) if tasks or not url else []
        entries += [WebEntry.of(WebTask("site", _FREE_HAND, url))] if url else []
        for entry in entries:
            entry.check_options(options)
        tools = mcp_server.Tools(entries, options, limits, out, given(context).get("image_edge"))
    mcp_server.serve(tools)
