"""From what follows "mind2web:" to data files, on disk or on the Hugging Face hub."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from deskwork.core.errors import SetupError, UsageError, unknown_name

PREFIX = "mind2web:"
RANKS = "+ranks="

_SUFFIXES = (".json", ".parquet")
_HUB_NAME = re.compile(r"(?P<repo>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(?::(?P<split>\w+))?")
# The data sets' files are named like test_task-00001-of-00005-9f2c.parquet and train_3.json.
_SHARD = re.compile(r"-\d+-of-.*|_\d+$")


def data_files(name: str) -> Iterator[Path]:
    """A file, the data files below a folder, or those of OWNER/NAME:SPLIT on the hub."""
    place = name.removeprefix(PREFIX).partition(RANKS)[0]
    if not name.startswith(PREFIX) or not place:
        raise UsageError(f"Name the data as {PREFIX}PATH, not {name!r}.")
    path = Path(place).expanduser()
    if path.is_dir():
        yield from _below(path)
    elif path.exists():
        yield path
    elif (hub := _HUB_NAME.fullmatch(place)) and not _looks_local(path, hub["owner"]):
        yield from _from_hub(hub["repo"], hub["split"])
    else:
        raise UsageError(f"There is no file or folder {path}.")


def ranks_file(name: str) -> Path | None:
    _, given, path = name.partition(RANKS)
    return Path(path).expanduser() if given else None


def _looks_local(path: Path, first_part: str) -> bool:
    """A slip in a path should not become a request to the hub."""
    return path.suffix.lower() in (*_SUFFIXES, ".jsonl") or Path(first_part).exists()


def _below(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in _SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise UsageError(f"{folder} holds no .json or .parquet file.")
    return files


def _from_hub(repo: str, split: str | None) -> Iterator[Path]:
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        for file in _of_split(repo, list_repo_files(repo, repo_type="dataset"), split):
            yield Path(hf_hub_download(repo, file, repo_type="dataset"))
    except UsageError:
        raise
    except RepositoryNotFoundError:
        raise UsageError(f"{repo} is neither a path nor a data set that you can read.") from None
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise SetupError(f"{repo} is not a path, and the hub did not give it: {error}") from error


def _of_split(repo: str, files: list[str], split: str | None) -> list[str]:
    splits: dict[str, list[str]] = {}
    for file in sorted(files):
        if file.endswith(_SUFFIXES):
            splits.setdefault(_SHARD.sub("", PurePath(file).stem), []).append(file)
    if not splits:
        raise UsageError(f"{repo} holds no .json or .parquet file.")
    if split is None:
        raise UsageError(f"Name a split, as in {PREFIX}{repo}:SPLIT. It has {', '.join(splits)}.")
    if split not in splits:
        raise UsageError(f"{repo}: {unknown_name('split', split, splits)}")
    return splits[split]
