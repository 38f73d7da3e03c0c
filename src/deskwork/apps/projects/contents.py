"""What a DuckDB file holds."""

from collections.abc import Collection
from dataclasses import dataclass, field

from deskwork.apps.tables import Row, with_types
from deskwork.core.errors import UnreadableError


@dataclass(frozen=True)
class Contents:
    """The tables and views of a database, by names such as "raw.orders"."""

    # As JSON has them: dates and decimals are text.
    rows: dict[str, list[Row]]
    views: list[str]
    # The SQL type of each table's columns.
    types: dict[str, dict[str, str]] = field(default_factory=dict)
    # The statement that makes each view.
    definitions: dict[str, str] = field(default_factory=dict)

    def table(
        self, name: str, columns: Collection[str] | None = None, *, without: tuple[str, ...] = ()
    ) -> list[Row]:
        """A table's or view's rows with their types, for a strict comparison.

        It has only these `columns`, and none that begins with a prefix in `without`.
        """
        if name not in self.rows:
            raise UnreadableError(f"there is no table or view {name}")
        return [
            {
                column: value
                for column, value in row.items()
                if (columns is None or column in columns) and not column.startswith(without)
            }
            for row in with_types(self.rows[name], self.types.get(name, {}))
        ]

    def built_as(self, name: str, kind: str) -> list[Row]:
        """The rows of what has to be a "table" or a "view"."""
        if (found := self.kind_of(name)) != kind:
            raise UnreadableError(f"{name} should be a {kind}, and is {found}")
        return self.table(name)

    def kind_of(self, name: str) -> str:
        return "view" if name in self.views else "table" if name in self.rows else "missing"

    def columns(self, table: str, wanted: Collection[str]) -> list[Row] | None:
        """A table's rows without the other columns, such as those that a loader adds."""
        if table not in self.rows:
            return None
        return [{name: row.get(name) for name in wanted} for row in self.rows[table]]
