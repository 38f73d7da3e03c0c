"""The folder that an export is written into."""

from pathlib import Path

from deskwork.core.errors import UsageError


def require_empty(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} exists and is not an empty folder. Choose another.")
