"""`deskwork steps`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def steps(
    episode: Annotated[
        Path, Argument(metavar="EPISODE", help="An episode's folder, or a run with one episode.")
    ],
) -> None:
    """Print an episode as a task's steps(), ready to edit."""
    from deskwork.core.errors import UsageError
    from deskwork.reports.steps_source import steps_source
    from deskwork.store.episode_folder import EpisodeFolder

    found = [*episode.glob("steps.jsonl"), *sorted(episode.glob("episodes/*/steps.jsonl"))]
    if not found:
        raise UsageError(f"{episode} holds no episode with steps.")
    if len(found) > 1:
        raise UsageError(f"{episode} holds {len(found)} episodes. Name one, as {found[0].parent}.")
    if "return [\n        ]" in (source := steps_source(EpisodeFolder(found[0].parent))):
        raise UsageError(f"{episode} has no actions. `play` keeps them only with --record.")
    print(source)
