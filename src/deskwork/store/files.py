"""Writing files so that neither a crash nor a full disk leaves one that misleads."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deskwork.core.errors import DeskworkError
from deskwork.core.text import well_formed
from deskwork.host.replacing import replacing


class WriteError(DeskworkError):
    """Results cannot be stored, as on a full disk. It stops the run, since they would be lost."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def replaced(path: Path) -> Iterator[Path]:
    """A file to write in place of `path`. A reader finds the old one, or all of the new one."""
    with writing(path), replacing(path) as partial:
        yield partial


def write(path: Path, content: bytes | str) -> None:
    with replaced(path) as partial:
        partial.write_bytes(well_formed(content).encode() if isinstance(content, str) else content)


def write_whole(path: Path, content: bytes) -> None:
    """As `write`, but whole after a power cut too, which takes longer."""
    with replaced(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def append_line(path: Path, line: Mapping[str, Any]) -> None:
    with writing(path), path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        if file.read(1) not in (b"", b"\n"):  # A line that was cut short would spoil this one.
            file.truncate(path.read_bytes().rfind(b"\n") + 1)
        file.write(json.dumps(line, default=repr).encode() + b"\n")


def whole_lines(path: Path) -> list[bytes]:
    """What follows the last line break is a line still being written, or cut short."""
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []
