"""A user's files, packed for a machine that shares no disk with this one."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from deskwork.core.errors import UsageError
from deskwork.fingerprint.data import files_below
from deskwork.fingerprint.imports import PACKAGE, library_of
from deskwork.host.paths import cache_home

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


def is_installed(file: Path) -> bool:
    """Whether a worker has it already."""
    return file.is_relative_to(PACKAGE) or bool(library_of(file))


def code_in(folder: Path) -> list[Path]:
    """Not its other files, which may be large or private."""
    packages = [file.parent for file in folder.glob("*/__init__.py") if file.parent != PACKAGE]
    return [*folder.glob("*.py"), *(file for package in packages for file in files_below(package))]
