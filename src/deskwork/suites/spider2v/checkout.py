"""From the PATH of `spider2v:PATH` to task files: a checkout, a split file, or one task's file."""

import json
import re
from pathlib import Path

from deskwork.core.errors import UsageError
from deskwork.host.loading import read_text
from deskwork.suites.spider2v import PREFIX
from deskwork.suites.spider2v.task import EXAMPLES, root_of

MAX_TASKS = 100_000


def task_files_at(place: str) -> list[Path]:
    path = Path(place).expanduser().resolve()
    if not place or not path.exists():
        raise UsageError(
            f"There is nothing at {place!r}. After {PREFIX} give a checkout of Spider2-V, "
            "a split file, or a task's JSON file."
        )
    files = _files_in(path) if path.is_dir() else _files_of_split(path) or [path]
    if not files:
        raise UsageError(
            f"{path} has no tasks, which are at {EXAMPLES}/examples/DOMAIN/ID/ID.json."
        )
    if len(files) > MAX_TASKS:
        raise UsageError(f"{path} has over {MAX_TASKS:,} tasks.")
    return files


def read_json(file: Path) -> object:
    text = read_text(file)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file.name} is not valid JSON: {error}.") from None


def _files_in(folder: Path) -> list[Path]:
    """Of a checkout, or of any folder on the way down to a task's own."""
    for below in (f"{EXAMPLES}/examples/*/*", "examples/*/*", "*/*", "*"):
        files = [task / f"{task.name}.json" for task in sorted(folder.glob(below))]
        if any(file.is_file() for file in files):
            # A folder that has lost its JSON file is listed too, so that it is not overlooked.
            return [file for file in files if file.parent.is_dir() and file.stem[0] not in "._"]
    return [file] if (file := folder / f"{folder.name}.json").is_file() else []


def _files_of_split(file: Path) -> list[Path] | None:
    """None if it is no split file, which maps each domain to a list of ids."""
    if file.parent.name == file.stem:
        return None
    split = read_json(file)
    if not isinstance(split, dict) or {"instruction", "evaluator"} & split.keys():
        return None
    examples = root_of(file) / EXAMPLES / "examples"
    examples = examples if examples.is_dir() else file.parent / "examples"
    if not examples.is_dir():
        raise UsageError(f"{file} must lie in a checkout of Spider2-V, as its split files do.")
    for domain, ids in split.items():
        rule = f"{file}: {domain[:80]!r} must be a domain with a list of task ids"
        if not isinstance(ids, list):
            raise UsageError(f"{rule}.")
        for name in (domain, *ids):
            if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
                raise UsageError(f"{rule}, and {name!r:.80} is not a folder's name.")
    if not any(split.values()):
        raise UsageError(f"{file} lists no tasks.")
    return [examples / domain / id_ / f"{id_}.json" for domain, ids in split.items() for id_ in ids]
