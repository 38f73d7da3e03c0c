"""Lists of Python packages, which may also name packages and further lists on this machine."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from deskwork.core.errors import SetupError
from deskwork.host.loading import read_text

MAX_FILES, MAX_BYTES = 10_000, 1 << 30
# An option or `name @`, then what may be a path, then extras, markers, hashes or a comment.
_LINE = re.compile(
    r"\s*(?:(?P<option>-[efcr]|--(?:editable|find-links|constraint|requirement))[\s=]*)?"
    r"(?P<name>[\w.-]+(?:\[[^]]*])?\s*@\s*)?"
    r"(?P<place>[^-#\s].*?)(?P<rest>(?:\[[^]]*])?(?:\s*;.*|#.*|\s+(?:#|--|\\).*|\s*))"
)
_PATH = re.compile(r"[.~].*|.*/.*|.*\.(whl|zip|tar\.gz)")
# What tools leave at the top of a package's folder.
_LITTER = ("build", "dist", ".venv", ".tox", ".*_cache")


@dataclass(frozen=True)
class _Local:
    """A line that names a file or a folder."""

    before: str
    path: Path
    after: str

    def digest(self) -> bytes:
        files = [*islice(self._files(), MAX_FILES + 1)]
        if len(files) > MAX_FILES or sum(file.stat().st_size for file in files) > MAX_BYTES:
            limits = f"{MAX_FILES:,} files and {MAX_BYTES >> 30} GB"
            raise SetupError(f"{self.path} is too large for a local package: at most {limits}.")
        whole = hashlib.sha256()
        for file in files:
            with file.open("rb") as opened:
                whole.update(os.fsencode(file.relative_to(self.path)))
                whole.update(hashlib.file_digest(opened, "sha256").digest())
        return whole.digest()

    def _files(self) -> Iterator[Path]:
        if self.path.is_file():
            yield self.path
        for folder, below, names in os.walk(self.path):
            litter = self.litter(folder, below) | {".git"}
            below[:] = sorted(set(below) - litter)
            yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))

    def litter(self, folder: str, names: list[str]) -> set[str]:
        at_top = _LITTER if Path(folder) == self.path else ()
        return shutil.ignore_patterns("__pycache__", "*.egg-info", *at_top)(folder, names)


def contents(pins: Path) -> bytes:
    """The list, and each local file that it installs. An install is redone when this changes."""
    parts = [pins.read_bytes()]
    for line in _lines(pins):
        if isinstance(line, Path):
            parts.append(line.read_bytes())
        elif isinstance(line, _Local):
            parts.append(line.digest())
    return b"".join(parts)


def standalone(pins: Path, folder: Path) -> Path:
    """Write into `folder` a list that means the same from anywhere, and copies of what it names.

    A copy is built afresh whatever the installer has cached, and the user's folder stays clean.
    """
    written = []
    for number, line in enumerate(_lines(pins)):
        if isinstance(line, str):
            written.append(line)
        elif isinstance(line, _Local):
            (copy := folder / str(number) / line.path.name).parent.mkdir(parents=True)
            if line.path.is_dir():
                shutil.copytree(line.path, copy, ignore=line.litter, ignore_dangling_symlinks=True)
            else:
                shutil.copy(line.path, copy)
            written.append(line.before + copy.as_uri() + line.after)
    folder.mkdir(exist_ok=True)
    (listed := folder / pins.name).write_text("\n".join(written), encoding="utf-8")
    return listed


def _lines(pins: Path, above: tuple[Path, ...] = ()) -> Iterator[str | Path | _Local]:
    """Each line. A list that it includes is given as its path, followed by its own lines."""
    for line in read_text(pins).splitlines():
        found = _LINE.fullmatch(line)
        if not found or not (path := _local_path(found, pins)):
            yield line
        elif found["option"] in ("-r", "--requirement"):
            if path not in above:
                yield path
                yield from _lines(path, (*above, path))
        else:
            # An editable install would point to a folder that the sandbox does not have.
            option = "" if found["option"] in (None, "-e", "--editable") else f"{found['option']} "
            yield _Local(option + (found["name"] or ""), path, found["rest"])


def _local_path(line: re.Match[str], pins: Path) -> Path | None:
    place = line["place"]
    if place.startswith("file:"):
        place = unquote(re.sub(r"^file:(//(localhost)?)?", "", place))
    elif ":" in place or "$" in place or not (line["option"] or _PATH.fullmatch(place)):
        return None
    path = (pins.parent / os.path.expanduser(place)).resolve()  # noqa: PTH111  (Path's can raise)
    if not path.exists():
        raise SetupError(f"{pins} names {place}, but there is no {path}.")
    return path
