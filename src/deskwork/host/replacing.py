"""Replacing a file only once the new one is whole."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if the block ends without an error."""
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device, such as /dev/stdout, has no old content to lose.
        return
    path = path.resolve()  # A link stays a link.
    partial = path.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    partial.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        if path.exists() and not private:
            shutil.copymode(path, partial)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
