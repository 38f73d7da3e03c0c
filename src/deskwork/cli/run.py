"""`deskwork run`."""

from functools import partial
from typing import Annotated

from typer import Context, Exit, Option

from deskwork.cli import agent_options as shared
from deskwork.cli.docs import Docs, DocsFormat, DocsTokens
from deskwork.cli.options import Jobs, Json, Out, Seeds, Tasks, Yes


def run(
    context: Context,
    tasks: Tasks,
    agent: shared.AgentName = None,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    instruction: Annotated[
        str | None,
        Option(metavar="abstract|verbose", help="[default: verbose for follow, else abstract]"),
    ] = None,
    seed: Seeds = None,
    jobs: Jobs = None,
    out: Out = None,
    code: Annotated[bool, Option(help="Allow python actions on the desktop.")] = True,
    size: shared.Size = None,
    grounding: shared.Grounding = "choices",
    ranker: shared.Ranker = None,
    observation: shared.Observation = "both",
    actions: shared.Actions = "json",
    coordinates: shared.Coordinates = "pixels",
    image_edge: shared.ImageEdge = None,
    history: shared.History = 3,
    docs: Docs = None,
    docs_tokens: DocsTokens = 3000,
    docs_format: DocsFormat = "text",
    max_steps: shared.MaxSteps = 100,
    max_seconds: shared.MaxSeconds = 1800,
    max_cost: shared.MaxCost = None,
    prices: shared.Prices = None,
    approve: shared.Approve = "risky",
    allow_host: shared.AllowHost = None,
    secret: shared.Secret = None,
    visible: shared.Visible = False,
    profile: shared.Profile = None,
    storage_state: shared.StorageState = None,
    upload_folder: shared.UploadFolder = None,
    judge: shared.Judge = None,
    config: shared.Config = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Run an agent on tasks, and score it."""
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.cli.progress import live_progress
    from deskwork.cli.report import show_report
    from deskwork.cli.setup import offer_packages_for
    from deskwork.runs.pool import Pool, default_jobs
    from deskwork.runs.run import plan_run
    from deskwork.suites.selection import select

    with stdout_kept_clear():
        entries, settings = select(tasks), shared.read_settings(context.params)
        settings.check(entries)
        offer_packages_for(entries, yes)
        folder, episodes = plan_run(entries, settings, out)
        asks = settings.needs_terminal(entries)
        # A profile can be open in only one browser at a time.
        pool = Pool(1 if asks or profile else jobs or default_jobs())
        with live_progress(pool, len(episodes), animated=not asks) as finished, pool:
            for outcome in pool.each([partial(pool.play, episode) for episode in episodes]):
                finished(outcome.status, outcome.status, f"{outcome.task}, seed {outcome.seed}")
    if show_report([folder], as_json)["errors"]:
        raise Exit(1)
