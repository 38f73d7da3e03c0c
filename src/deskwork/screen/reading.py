"""What a `read` action finds, and its pages."""

from collections.abc import Callable
from dataclasses import dataclass, field

from deskwork.core.actions import READ_PAGE, Read
from deskwork.core.errors import ActionError

# The most characters that one reading holds.
MAX_READING = 5_000_000

Table = list[list[str]]


@dataclass
class Reading:
    # What was read, to follow the word "Read".
    name: str
    # Lines of text, and tables.
    blocks: list[str | Table] = field(default_factory=list)
    # Why some of it is missing.
    notes: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """A tab stands between cells, and no cell holds one."""
        return "\n".join(b if isinstance(b, str) else _tabbed(b) for b in self.blocks).strip("\n")


def _tabbed(table: Table) -> str:
    return "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in table)


def paged(text: str, size: int = READ_PAGE) -> list[str]:
    """Pages that end where a line does, unless the line is longer than a page."""
    pages, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start, start + size) + 1 or start + size
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]


class Reader:
    """Keeps the last reading, so that its later pages fit the first and cost nothing."""

    def __init__(self) -> None:
        self._kept: tuple[Read, Reading, list[str]] | None = None

    def forget(self) -> None:
        self._kept = None

    def serve(
        self, action: Read, read: Callable[[Read], Reading], hide: Callable[[str], str] = str
    ) -> tuple[str, str]:
        """The action's effect and output. Secrets are hidden before a page's end can split one."""
        first = action.model_copy(update={"page": 1})
        if action.page == 1 or not self._kept or self._kept[0] != first:
            reading = read(action)
            text = hide(reading.text)
            if len(text) > MAX_READING:
                reading.notes.append(f"Only the first {MAX_READING:,} characters are kept.")
            self._kept = (first, reading, paged(text[:MAX_READING]))
        _, reading, pages = self._kept
        if action.page > len(pages):
            raise ActionError(f"There is no page {action.page}: the last is {len(pages)}.")
        said = [f"Read {reading.name}."]
        if len(pages) > 1:
            size = f"of up to {READ_PAGE:,} characters each"
            said.append(f"This is page {action.page} of {len(pages)}, {size}.")
        if action.page < len(pages):
            said.append(f'Read again with "page": {action.page + 1} for the next.')
        if not pages[0].strip():
            said.append("It holds no text.")
        return " ".join([*said, *reading.notes]), pages[action.page - 1]
