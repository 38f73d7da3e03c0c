"""One look at a page or a window, before it becomes an observation."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from deskwork.core.observation import Element, Text

Item = Element | Text


@dataclass
class View:
    # What is visible, in reading order.
    items: list[Item] = field(default_factory=list)
    # Lines to show before the items (title, tabs, an open dialog) and after (what lies beyond).
    header: list[str] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)

    @property
    def elements(self) -> list[Element]:
        return [item for item in self.items if isinstance(item, Element)]

    @property
    def texts(self) -> list[Text]:
        """Without the empty ones, which only hold a cell's place in its row."""
        return [item for item in self.items if isinstance(item, Text) and item.text]


class Ids:
    """Small element ids for one environment. A thing keeps its id, and no id is used twice."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, int] = {}

    def clear(self) -> None:
        self._ids.clear()

    def of(self, key: Hashable) -> int:
        return self._ids.setdefault(key, len(self._ids) + 1)
