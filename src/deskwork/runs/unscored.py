"""Finding the episodes of a finished run that a verdict is meant for."""

from pathlib import Path

from deskwork.core.errors import UsageError, unknown_name
from deskwork.core.outcome import Outcome
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.store.run_folder import RunFolder


def open_for_verdicts(path: Path) -> tuple[RunFolder, list[tuple[EpisodeFolder, Outcome]]]:
    """The run, and its episodes that have no checker. `path` may also be one episode's folder."""
    path = path.resolve()
    is_episode = path.parent.name == "episodes" and not (path / "run.json").exists()
    run = RunFolder.open(path.parents[1] if is_episode else path)
    found = [
        (EpisodeFolder(folder), outcome)
        for folder, outcome in run.outcomes()
        if (folder == path or not is_episode)
        and (outcome.status == "unscored" or outcome.judged_by)
    ]
    if not found:
        raise UsageError(
            f"{path} has no episode to judge. A verdict is for one that finished with no checker."
        )
    return run, found


def only_one(episodes: list[tuple[EpisodeFolder, Outcome]], task: str | None) -> EpisodeFolder:
    named = [
        each for each in episodes if task in (None, each[1].task) or f"web/{task}" == each[1].task
    ]
    if not named:
        raise UsageError(unknown_name("task to judge:", str(task), (o.task for _, o in episodes)))
    if len(named) > 1:
        listed = "".join(f"\n  {o.task}: {folder.path}" for folder, o in named[:10])
        raise UsageError(f"Choose one of {len(named)} episodes, by --task or its folder:{listed}")
    return named[0][0]
