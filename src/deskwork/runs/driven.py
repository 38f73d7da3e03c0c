"""Episodes whose actions come from outside, one call at a time."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from deskwork.core.errors import UsageError
from deskwork.core.options import EnvOptions, Limits
from deskwork.episode import Episode
from deskwork.runs.ready import ReadyEnv
from deskwork.runs.settings import install_all, task_limits
from deskwork.store.episode_folder import EpisodeFolder, Unrecorded
from deskwork.store.files import writing
from deskwork.store.run_folder import RunFolder
from deskwork.suites.entry import Entry
from deskwork.suites.versions import task_set


def claim_folder(out: Path) -> Path:
    """OUT, or else OUT-2, OUT-3 and so on: the environments of a vector are all given the same."""
    for number in itertools.count(1):
        if number > 1 and out.name in ("", ".."):
            raise UsageError(f"{out} is not an empty folder. Choose another.")
        folder = out.with_name(f"{out.name}-{number}") if number > 1 else out
        with writing(folder), suppress(FileExistsError):
            folder.mkdir(exist_ok=folder.is_dir() and not any(folder.iterdir()))
            (folder / "run.lock").touch(exist_ok=False)
            break
    return folder


def new_run(
    way_in: str,
    entries: Sequence[Entry],
    options: EnvOptions,
    limits: Limits,
    out: Path | None,
    image_edge: int | None = None,
    install: Callable[[Sequence[Entry]], dict[str, str]] = install_all,
) -> RunFolder:
    config = {"agent": way_in, **options.model_dump(mode="json"), **limits.stored()}
    config |= task_limits(entries, limits)
    config |= {"image_edge": image_edge} if image_edge else {}
    return RunFolder.create(out, way_in, config, install(entries), **task_set(entries))


def new_episode(
    entry: Entry,
    seed: int,
    run: RunFolder | None,
    options: EnvOptions,
    limits: Limits,
    ready: ReadyEnv | None = None,
) -> Episode:
    """An episode that has yet to start. With no run, nothing is written."""
    folder = run.plan(entry.id, seed) if run else Unrecorded()
    return episode_in(folder, entry, seed, options, limits, ready)


def episode_in(
    folder: EpisodeFolder,
    entry: Entry,
    seed: int,
    options: EnvOptions,
    limits: Limits,
    ready: ReadyEnv | None = None,
) -> Episode:
    if not isinstance(folder, Unrecorded):
        web = options.web.model_copy(update={"download_folder": folder.path / "downloads"})
        options = options.model_copy(update={"web": web})
    opening = ready.take if ready else partial(entry.open, seed, options)
    episode = Episode(entry.id, seed, opening, None, folder, limits)
    episode.outcome.facets, episode.outcome.caveat = entry.facets, entry.caveat
    return episode
