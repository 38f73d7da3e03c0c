"""What a search returns."""

from dataclasses import dataclass
from typing import Any, Literal

Format = Literal["text", "markdown", "html"]


@dataclass(frozen=True)
class Passage:
    # The page's web address, or its path in the folder, archive or repository.
    source: str
    title: str
    text: str
    # The headings above it, outermost first, and the nearest one's id in the page.
    headings: tuple[str, ...] = ()
    anchor: str = ""
    manual: str = ""
    # The part that matched, as plain text, for when the whole is too long to show.
    excerpt: str = ""

    @property
    def path(self) -> str:
        return " > ".join([self.title, *self.headings])

    @property
    def address(self) -> str:
        return f"{self.source}#{self.anchor}" if self.anchor else self.source

    def record(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "title": self.title,
            "text": self.text,
            "headings": [*self.headings],
            "anchor": self.anchor,
            "manual": self.manual,
        }
