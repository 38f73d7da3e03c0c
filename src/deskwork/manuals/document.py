"""What passes from a source to a reader."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

MAX_PAGE_BYTES = 10 << 20
TOO_LARGE = f"larger than {MAX_PAGE_BYTES >> 20} MB"
NOT_A_PAGE = "not HTML, Markdown, reStructuredText or text"

Kind = Literal["html", "markdown", "mdx", "rst", "text"]

_KINDS: dict[str, Kind] = {
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "mdx",
    ".rst": "rst",
    ".rest": "rst",
    ".txt": "text",
    ".text": "text",
}


@dataclass(frozen=True)
class Document:
    source: str
    kind: Kind
    content: bytes
    # What the source itself says of it.
    encoding: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class Skipped:
    source: str
    reason: str


class UnreadablePageError(Exception):
    """A page that is skipped. The message is the reason, under which such pages are counted."""


def kind_of(name: str) -> Kind | None:
    return _KINDS.get(PurePosixPath(name).suffix.lower())
