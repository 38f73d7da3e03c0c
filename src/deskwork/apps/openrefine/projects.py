"""Projects as tasks give them and as checkers find them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote
from zlib import crc32

from deskwork.apps.tables import Row
from deskwork.core.errors import UnreadableError

Operation = Mapping[str, object]


@dataclass(frozen=True)
class CellError:
    """What an expression that failed has left in a cell. It looks empty, but is not null."""

    message: str


@dataclass(frozen=True)
class Project:
    name: str
    # A cell is None, a text, a number, a truth value, a datetime in UTC or a `CellError`.
    rows: Sequence[Row]
    # What "Extract" in the Undo / Redo tab would give.
    recipe: Sequence[Operation] = field(default_factory=list)
    # Its description, tags and the like, where they are not empty.
    metadata: Mapping[str, object] = field(default_factory=dict)
    # Such as (3, "starred") and (0, "flagged"), by the row's place.
    marks: Sequence[tuple[int, str]] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [*self.rows[0]] if self.rows else []


def id_of(name: str) -> int:
    """The id of a project that a task lays out."""
    return 1_700_000_000_000 + crc32(name.encode())


def cut(rows: Sequence[Row], *columns: str) -> list[Row]:
    """Just these columns. One that is missing stays missing, and so is not taken for nulls."""
    return [{column: row[column] for column in columns if column in row} for row in rows]


@dataclass(frozen=True)
class Workspace:
    projects: Sequence[Project]

    def __getitem__(self, name: str) -> Project:
        found = [project for project in self.projects if project.name == name]
        if len(found) != 1:
            raise UnreadableError(f"{len(found)} projects are named {name}")
        return found[0]

    def facts(self) -> dict[str, object]:
        """By the paths PROJECT, PROJECT/metadata, PROJECT/layout and PROJECT/cells/COLUMN."""
        facts: dict[str, object] = {}
        for name, count in Counter(project.name for project in self.projects).items():
            facts[_part(name)] = count
        for project in self.projects:
            facts[f"{_part(project.name)}/metadata"] = project.metadata
            facts[f"{_part(project.name)}/layout"] = (project.columns, project.marks)
            for column in project.columns:
                # Python takes True for 1.
                cells = [(row[column], isinstance(row[column], bool)) for row in project.rows]
                facts[f"{_part(project.name)}/cells/{_part(column)}"] = cells
        return facts


def _part(name: str) -> str:
    """With a slash in it, a name could pass for something below a path that is spared."""
    return quote(name, safe=" ", errors="backslashreplace")
