"""What folders and archives share: which of their files are pages."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from deskwork.core.errors import UsageError
from deskwork.core.text import well_formed
from deskwork.manuals.document import (
    MAX_PAGE_BYTES,
    NOT_A_PAGE,
    TOO_LARGE,
    Document,
    Skipped,
    kind_of,
)

MAX_FILES = 200_000
# Spider2-V's archive holds each page four times. The first of these that is there is read.
EDITIONS = ("doc_html", "doc_md", "doc_txt", "doc_orig")
# It keeps the pages' titles apart from them, by path.
_TITLES = "webpage_title.json"
# Sphinx copies each page's source into the second of these.
_UNREAD = ("node_modules", "_sources", "_static", "__pycache__", "__MACOSX")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    open: Callable[[], IO[bytes]]
    # Why it cannot be read, if that is known.
    flaw: str | None = None


def is_unread(name: str) -> bool:
    return name.startswith(".") or name in _UNREAD


def one_edition(files: Sequence[File]) -> list[File]:
    for edition in EDITIONS:
        names = {edition, f"{edition}.zip"}
        if chosen := [file for file in files if not names.isdisjoint(file.path.parts)]:
            unpacked = [file for file in chosen if edition in file.path.parts]
            return unpacked or chosen
    return list(files)


def pages(files: Sequence[File]) -> Iterator[Document | Skipped]:
    titles = _titles(files)
    for file in files:
        # A name need not be UTF-8.
        source = well_formed(_within_edition(file.path))
        if file.path.name == _TITLES or any(map(is_unread, file.path.parts)):
            continue
        if file.flaw or not (kind := kind_of(source)):
            yield Skipped(source, file.flaw or NOT_A_PAGE)
            continue
        try:
            with file.open() as opened:
                content = opened.read(MAX_PAGE_BYTES + 1)
        except OSError as error:
            yield Skipped(source, f"unreadable: {error.strerror or error}")
            continue
        if len(content) > MAX_PAGE_BYTES:
            yield Skipped(source, TOO_LARGE)
        else:
            yield Document(source, kind, content, title=titles.get(_stem(source)))


def check_count(count: int, what: object) -> None:
    if count > MAX_FILES:
        raise UsageError(f"{what} holds more than {MAX_FILES:,} files, which is the limit.")


def _within_edition(path: PurePosixPath) -> str:
    start = max((n + 1 for n, part in enumerate(path.parts[:-1]) if part in EDITIONS), default=0)
    return "/".join(path.parts[start:])


def _stem(source: str) -> str:
    return source.rpartition(".")[0]


def _titles(files: Sequence[File]) -> dict[str, str]:
    for file in files:
        if file.path.name == _TITLES and not file.flaw:
            with suppress(OSError, ValueError, AttributeError), file.open() as opened:
                given = json.loads(opened.read(MAX_PAGE_BYTES))
                return {
                    _stem(path): well_formed(title)
                    for path, title in given.items()
                    if isinstance(title, str)
                }
    return {}


def within(files: Sequence[File], folder: str) -> list[File]:
    """The files below a folder of this name or path, wherever it lies."""
    if not folder:
        return list(files)
    if not any(f"/{folder}/" in f"/{file.path}" for file in files):
        raise UsageError(f"The source has no folder {folder}.")
    return [file for file in files if f"/{folder}/" in f"/{file.path}" or file.path.name == _TITLES]
