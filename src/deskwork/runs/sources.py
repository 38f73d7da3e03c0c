"""What a run's tasks and agent are made of, so that a change to either is noticed."""

import hashlib
import inspect
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from deskwork.core.agent import Agent
from deskwork.suites.desktop import DesktopEntry, SandboxEntry
from deskwork.suites.entry import Entry
from deskwork.suites.mind2web.sources import PREFIX as MIND2WEB
from deskwork.suites.spider2v.entry import Spider2VEntry
from deskwork.suites.web import WebEntry

PACKAGE = Path(__file__).resolve().parents[1]
# Of a larger file, only the size and so much of each end are read.
_READ_BYTES = 4 << 20


def digests(entries: Sequence[Entry], agent: type[Agent]) -> dict[str, str]:
    """A digest of each part, under a name that a message can use."""
    found = {}
    data_digest = cache(lambda source: _digest(_data_files(source)))
    for entry in entries:
        digest = ""
        if isinstance(entry, DesktopEntry):
            digest = _digest(task_files(entry))
        elif isinstance(entry, Spider2VEntry):
            told = f"{entry.task.substance} {entry.task.instruction!a}"
            digest = hashlib.sha256(told.encode()).hexdigest()[:16]
        elif isinstance(entry, WebEntry):
            digest = hashlib.sha256(ascii(entry.task).encode()).hexdigest()[:16]
        elif str(source := getattr(entry, "source", "")).startswith(MIND2WEB):
            digest = data_digest(source)
        found[f"the task {entry.id}"] = digest
    desktops = [entry for entry in entries if isinstance(entry, SandboxEntry)]
    for name, folder in {a.name: a.folder for e in desktops for a in e.applications()}.items():
        tasks = set(folder.glob("tasks/[!_]*.py"))
        found[f"the application {name}"] = _digest(set(files_below(folder)) - tasks)
    return found | {"the agent's code": _digest(own_files(agent))}


def task_files(entry: DesktopEntry) -> list[Path]:
    """Its file, those of its base classes, and the files and the folder that share its name."""
    source = entry.source
    namesakes = [path for path in source.parent.iterdir() if path.stem == source.stem]
    data = [path for path in namesakes if path.suffix != ".log" and not _is_run(path)]
    return [*own_files(entry.task), *(file for path in data for file in files_below(path))]


def own_files(kind: type) -> list[Path]:
    """Where a class and its bases are written. Deskwork's version stands for its own."""
    files = []
    for base in kind.__mro__:
        with suppress(TypeError, OSError):
            files.append(Path(inspect.getfile(base)).resolve())
    library = Path(inspect.__file__).resolve().parent
    return [f for f in files if f.is_file() and f.parent != library and PACKAGE not in f.parents]


def files_below(path: Path) -> list[Path]:
    """All but what tools and runs leave there."""
    if path.is_file():
        return [path]
    if not path.is_dir() or path.name in ("__pycache__", ".git", ".venv") or _is_run(path):
        return []
    return [file for child in sorted(path.iterdir()) for file in files_below(child)]


def _is_run(path: Path) -> bool:
    return (path / "run.json").exists()


def _data_files(source: str) -> list[Path]:
    from deskwork.suites.mind2web.sources import data_files

    return [*data_files(source)]


def _digest(files: Iterable[Path]) -> str:
    parts = []
    for path in set(files):
        size = path.stat().st_size
        with path.open("rb") as file:
            digest = hashlib.sha256(f"{size} ".encode() + file.read(_READ_BYTES))
            file.seek(max(file.tell(), size - _READ_BYTES))
            digest.update(file.read())
        parts.append(digest.digest())
    return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:16]
