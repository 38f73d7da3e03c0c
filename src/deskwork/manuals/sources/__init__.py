"""Where a manual's documents come from."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from deskwork.core.errors import UsageError
from deskwork.manuals.document import Document, Skipped
from deskwork.manuals.sources import archive, downloads, folder
from deskwork.manuals.sources.fetching import Fetcher
from deskwork.manuals.sources.site import MAX_PAGES, crawl
from deskwork.manuals.sources.visits import Visits

_GIT = re.compile(
    r"(git\+|git@|git://|ssh://|file://).+|.+\.git/?(@[\w./-]+)?"
    r"|https://(github\.com|gitlab\.com|codeberg\.org)/[\w.-]+/[\w.-]+/?"
)
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)


@dataclass(frozen=True)
class Crawling:
    # Requests a second.
    rate: float = 5
    max_pages: int = MAX_PAGES


def settled(source: str) -> str:
    """The source as it is kept: without a password, and the same from any working folder."""
    place, mark, inside = _split(source)
    if _as_path(place).exists():
        return f"{_as_path(place).resolve()}{mark}{inside}"
    return re.sub(r"(?<=://)[^/@]*:[^/]*@|(?<=https://)[^/]*@", "", source)


def documents(
    source: str, scratch: Path, visits: Visits, crawling: Crawling
) -> Iterator[Document | Skipped]:
    """Each page of `source`. What has to be downloaded whole goes into `scratch`."""
    place, _, inside = _split(source)
    path, inside = _as_path(place), inside.strip("/")
    if path.is_dir() and not downloads.is_bare_repository(path):
        yield from folder.read(path, inside)
    elif path.is_file():
        yield from archive.read(path, inside, scratch) if archive.is_one(path) else folder.one(path)
    elif place.startswith("apt:"):
        yield from folder.read(downloads.debian_package(place[4:], scratch), inside)
    elif path.is_dir() or _GIT.fullmatch(place):
        yield from folder.read(downloads.repository(place, inside, scratch), inside)
    elif place.lower().startswith(("http://", "https://")):
        with Fetcher(place, crawling.rate, visits) as fetcher:
            if _ARCHIVE.search(urlsplit(place).path):
                fetcher.download(scratch / "archive", archive.MAX_BYTES)
                yield from archive.read(scratch / "archive", inside, scratch)
            else:
                yield from crawl(fetcher, crawling.max_pages)
    else:
        raise UsageError(
            f"There is no folder or file {place}. A source may also be an http(s) address, "
            "a git address or apt:PACKAGE."
        )


def _split(source: str) -> tuple[str, str, str]:
    """SOURCE#FOLDER names one folder of a source."""
    if not source.strip() or "\0" in source:
        raise UsageError("The source is empty or malformed.")
    return (source, "", "") if _as_path(source).exists() else source.partition("#")


def _as_path(place: str) -> Path:
    # Path.expanduser raises for a slip such as ~docs, which names no user.
    return Path(os.path.expanduser(place))  # noqa: PTH111
