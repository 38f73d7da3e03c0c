"""`deskwork serve`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Argument, Option

from deskwork.cli import agent_options as shared
from deskwork.cli.options import TASKS_HELP, Out, read_size
from deskwork.core.errors import UsageError

_FREE_HAND = "Do on this website what the user has asked of you."


def serve(
    tasks: Annotated[
        list[str] | None, Argument(metavar="[TASKS]...", help=f"{TASKS_HELP} [default: demo]")
    ] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Offer this website, as web/site.")
    ] = None,
    instruction: Annotated[str, Option(metavar="abstract|verbose")] = "abstract",
    code: Annotated[bool, Option(help="Allow python actions on the desktop.")] = True,
    size: shared.Size = None,
    max_steps: shared.MaxSteps = 100,
    max_seconds: shared.MaxSeconds = 1800,
    approve: shared.Approve = "risky",
    allow_host: shared.AllowHost = None,
    secret: shared.Secret = None,
    visible: shared.Visible = False,
    profile: shared.Profile = None,
    storage_state: shared.StorageState = None,
    upload_folder: shared.UploadFolder = None,
    out: Out = None,
) -> None:
    """Offer tasks, or a website, to an MCP client over standard input and output."""
    if not find_spec("mcp"):
        raise UsageError(
            "serve needs the mcp extra. In Deskwork's checkout: pip install -e '.[mcp]'"
        )
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.core.options import EnvOptions, Limits, WebOptions
    from deskwork.interop import mcp_server
    from deskwork.suites.selection import runnable, select
    from deskwork.suites.web import WebEntry
    from deskwork.suites.web.task_list import WebTask

    web = WebOptions.checked(
        approve=approve,
        allow_hosts=allow_host or (),
        secrets=secret or (),
        visible=visible,
        profile=profile,
        storage_state=storage_state,
        upload_folder=upload_folder,
    )
    options = EnvOptions.checked(
        instruction=instruction, code=code, size=size and read_size(size), web=web
    )
    limits = Limits.checked(max_steps=max_steps, max_seconds=max_seconds)
    with stdout_kept_clear():
        entries = runnable(select(tasks or ["demo"])) if tasks or not url else []
        entries += [WebEntry.of(WebTask("site", _FREE_HAND, url))] if url else []
        for entry in entries:
            entry.check_options(options)
        tools = mcp_server.Tools(entries, options, limits, out)
    mcp_server.serve(tools)
