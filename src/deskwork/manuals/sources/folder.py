"""A folder of pages."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from deskwork.manuals.document import Document, Skipped
from deskwork.manuals.sources.files import File, check_count, is_unread, one_edition, pages, within


def read(root: Path, inside: str) -> Iterator[Document | Skipped]:
    root = root.resolve()
    if (root / inside).is_dir() and (root / inside).resolve().is_relative_to(root):
        root, inside = (root / inside).resolve(), ""
    files: list[File] = []
    closed: list[OSError] = []
    for parent, folders, names in os.walk(root, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not is_unread(name))
        files += (_file(Path(parent, name), root) for name in sorted(names))
        check_count(len(files), root)
    yield from (Skipped(str(error.filename), f"unreadable: {error.strerror}") for error in closed)
    yield from pages(within(one_edition(files), inside))


def one(path: Path) -> Iterator[Document | Skipped]:
    return pages([File(PurePosixPath(path.name), lambda: path.open("rb"))])


def _file(path: Path, root: Path) -> File:
    flaw = None
    # A repository could otherwise put a private file of this machine into a model's prompt.
    if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
        flaw = "a link that leads out of the folder"
    elif not path.is_file():
        flaw = "dead link" if path.is_symlink() else "not a plain file"
    return File(PurePosixPath(path.relative_to(root).as_posix()), lambda: path.open("rb"), flaw)
