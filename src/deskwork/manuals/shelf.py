"""Where manuals are kept: a folder for each, whose index is only ever replaced whole."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from deskwork.core.errors import UsageError, unknown_name
from deskwork.host.paths import cache_home

FORMAT = 1
INDEX = "index.sqlite"
# Given to --docs, it stands for the manuals of a task's applications.
AUTO = "auto"

_NAME = re.compile(r"\w[\w.-]{0,63}")


def folder_of(name: str) -> Path:
    if not _NAME.fullmatch(name) or name == AUTO:
        raise UsageError(
            f"{name[:80]!r} cannot name a manual. Use up to 64 letters, digits, dots and dashes, "
            f"and not {AUTO!r}."
        )
    return cache_home() / "manuals" / name


def names() -> list[str]:
    return sorted(index.parent.name for index in (cache_home() / "manuals").glob(f"*/{INDEX}"))


def index_of(name: str) -> Path:
    if not (index := folder_of(name) / INDEX).exists():
        known = unknown_name("manual", name, names()) if names() else "There are no manuals yet."
        raise UsageError(f"{known} Add it with: deskwork docs add {name} [SOURCE]")
    return index


def check(name: str) -> None:
    """Raise `UsageError` unless the manual is there and can be opened."""
    open_index(index_of(name)).close()


def open_index(index: Path) -> sqlite3.Connection:
    """For reading. The connection keeps its version of the manual, whatever is added meanwhile."""
    db = sqlite3.connect(f"{index.as_uri()}?immutable=1", uri=True, check_same_thread=False)
    with damage_named(index.parent.name):
        [found] = db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise UsageError(
                f"The manual {index.parent.name} has format {found}, and this Deskwork reads "
                f"format {FORMAT}. Upgrade Deskwork."
            )
    return db


@contextmanager
def damage_named(name: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise UsageError(
            f"The manual {name} cannot be used ({error}). If it is damaged, "
            f"run `deskwork docs remove {name}` and add it again."
        ) from None


def facts(db: sqlite3.Connection) -> dict[str, Any]:
    return dict(db.execute("SELECT name, value FROM facts"))


def describe(name: str) -> dict[str, Any]:
    index = index_of(name)
    with closing(open_index(index)) as db, damage_named(name):
        known = facts(db)
        counting = "SELECT count(DISTINCT page), count(*) FROM passages"
        pages, passages = db.execute(counting).fetchone()
    return {
        "name": name,
        "source": known["source"],
        "pages": pages,
        "passages": passages,
        "model": known.get("model"),
        "added": known["added"],
        "bytes": index.stat().st_size,
    }


@contextmanager
def locked(name: str) -> Iterator[Path]:
    """The manual's folder, for one writer at a time."""
    folder = folder_of(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder.with_name(f".{name}.lock")).acquire(timeout=0)
    except Timeout:
        raise UsageError(f"The manual {name} is being added by another process.") from None
    with lock:
        yield folder


def remove(name: str) -> None:
    with locked(name) as folder:
        if not folder.exists():
            raise UsageError(unknown_name("manual", name, names() or ["(none)"]))
        (folder / INDEX).unlink(missing_ok=True)
        shutil.rmtree(folder)
