"""Packing a task and an agent for a machine that shares no disk with this one."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from filelock import FileLock

from deskwork.core.errors import UsageError
from deskwork.host.paths import cache_home
from deskwork.provision.catalog import MANIFEST
from deskwork.runs.settings import RunSettings
from deskwork.runs.sources import PACKAGE, files_below, task_files
from deskwork.suites.desktop import DesktopEntry, tasks_in
from deskwork.suites.entry import Entry
from deskwork.suites.mind2web.entry import Mind2WebEntry
from deskwork.suites.mind2web.records import Record
from deskwork.suites.mind2web.spool import Spool
from deskwork.suites.miniwob import MiniwobEntry
from deskwork.suites.selection import select
from deskwork.suites.spider2v.entry import Spider2VEntry, read_entry

MAX_BUNDLE_BYTES = 50 << 20


@dataclass(frozen=True)
class Bundle:
    """A user's files, by their paths below one folder."""

    files: Mapping[str, bytes]

    @classmethod
    def of(cls, root: Path, files: Iterable[Path]) -> "Bundle":
        below = sorted({file for file in files if file.is_relative_to(root)})
        if sum(file.stat().st_size for file in below) > MAX_BUNDLE_BYTES:
            limit = f"{MAX_BUNDLE_BYTES >> 20} MB"
            raise UsageError(f"The files to send to each worker from {root} are over {limit}.")
        return cls({file.relative_to(root).as_posix(): file.read_bytes() for file in below})

    def unpack(self) -> Path:
        """Put them into this machine's cache, once."""
        digest = hashlib.sha256()
        for name, content in self.files.items():
            digest.update(f"{name!a} {len(content)} ".encode() + content)
        place = cache_home() / "shipped" / digest.hexdigest()[:16]
        place.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(place.with_suffix(".lock")):
            if not place.exists():
                for name, content in self.files.items():
                    file = place.with_suffix(".partial") / name
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(content)
                place.with_suffix(".partial").rename(place)
        return place


def pack_settings(settings: RunSettings) -> Callable[[], RunSettings]:
    """Something to pickle, which gives the same settings there. Installed code is not sent."""
    plain = replace(settings)  # Without the agent's class, which it keeps once it is loaded.
    place, _, class_name = settings.agent.rpartition(":")
    if place.endswith(".py"):
        file = Path(place).resolve()
        bundle = Bundle.of(file.parent, _code_in(file.parent))
        return partial(_settings_from, plain, bundle, f"{file.name}:{class_name}")
    top = sys.modules.get(place.partition(".")[0])
    found = top and Path(top.__file__ or next(iter(top.__path__))).resolve()
    if not found or _is_installed(found):
        return partial(replace, plain)
    own = found.parent if found.name == "__init__.py" else found
    bundle = Bundle.of(own.parent, [*_code_in(own.parent), *files_below(own)])
    return partial(_settings_from, plain, bundle, None)


def pack_entry(entry: Entry) -> Callable[[], Entry]:
    """Something to pickle, which gives the same task there."""
    if isinstance(entry, DesktopEntry) and not _is_installed(entry.source):
        app = entry.source.parent.parent
        if (app / MANIFEST).exists():
            root, files = app.parent, files_below(app)
        else:
            root, files = entry.source.parent, [*_code_in(entry.source.parent), *task_files(entry)]
        source = entry.source.relative_to(root).as_posix()
        return partial(_task_from, Bundle.of(root, files), source, entry.id)
    if isinstance(entry, Spider2VEntry):
        root = entry.task.root
        bundle = Bundle.of(root, [*files_below(entry.file.parent), *entry.task.host_files()])
        return partial(_spider2v_from, bundle, entry.file.relative_to(root).as_posix())
    if isinstance(entry, DesktopEntry | MiniwobEntry):
        return partial(_named, entry.id)
    if isinstance(entry, Mind2WebEntry):
        fields = {name: v for name, v in vars(entry).items() if name not in ("spool", "places")}
        records = [entry.spool.read(place) for place in entry.places]
        return partial(_recording_from, partial(Mind2WebEntry, **fields), records)
    return partial(replace, entry)


def _is_installed(file: Path) -> bool:
    return PACKAGE in file.parents or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _code_in(folder: Path) -> list[Path]:
    """Not its other files, which may be large or private."""
    packages = [file.parent for file in folder.glob("*/__init__.py") if file.parent != PACKAGE]
    return [*folder.glob("*.py"), *(file for package in packages for file in files_below(package))]


def _settings_from(settings: RunSettings, bundle: Bundle, agent: str | None) -> RunSettings:
    place = bundle.unpack()
    if str(place) not in sys.path:
        sys.path.insert(0, str(place))
    return replace(settings, agent=str(place / agent)) if agent else settings


def _task_from(bundle: Bundle, source: str, task: str) -> Entry:
    return next(entry for entry in tasks_in(bundle.unpack() / source) if entry.id == task)


def _spider2v_from(bundle: Bundle, file: str) -> Entry:
    return read_entry(bundle.unpack() / file)


@cache
def _named(task: str) -> Entry:
    return select([task])[0]


def _recording_from(make: Callable[..., Entry], records: list[Record]) -> Entry:
    spool = Spool()
    return make(spool=spool, places=[spool.add(record) for record in records])
