"""The data that Superset gives for a chart or a dataset, and comparing it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from deskwork.apps.superset.charts import query_context, query_of
from deskwork.apps.superset.contents import Item, well_formed
from deskwork.apps.superset.server import PORT, run_script
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError


@dataclass(frozen=True)
class Result:
    """Times are milliseconds since 1970. If Superset refused, there are no rows and an `error`."""

    rows: list[Row]
    # What Superset sent to the database.
    sql: str = ""
    error: str = ""

    def readable(self) -> list[Row]:
        """The rows, for a check that a refusal must fail."""
        if self.error:
            raise UnreadableError(self.error)
        return self.rows


def chart_data(desk: Desk, chart: int) -> Result:
    """What a saved chart draws now. A bar or line chart has one column for each series."""
    return _ask(desk, f"chart/{chart}/data/?force=true", None, "admin")


def drawn(desk: Desk, chart: Item) -> Result:
    """What the browser draws from a chart's settings: its x-axis, dimensions and metrics.

    `chart_data` runs the query that was saved beside them, which may be missing or another.
    """
    with well_formed(f"the {chart}"):
        kind, settings = chart.details["type"], chart.details["settings"]
        asked = query_of(kind, settings)
        looks = (settings.get("column_config") or {}) if kind == "table" else {}
        hidden = {name for name, look in looks.items() if (look or {}).get("visible") is False}
    result = _ask(desk, "chart/data", query_context(chart.details["dataset"], asked), "admin")
    # A column's looks stay in the settings after it is removed, and then hide nothing.
    if unseen := hidden & {name for row in result.rows for name in row}:
        raise UnreadableError(f"the {chart} hides its column {min(unseen)}")
    return result


def query(
    desk: Desk,
    dataset: int,
    columns: Sequence[str],
    metrics: Sequence[str] = (),
    *,
    user: str = "admin",
) -> Result:
    """What that user would get in a table chart: saved metrics by columns, or else plain rows."""
    asked = {"columns": list(columns), "metrics": list(metrics) or None, "row_limit": 10_000}
    return _ask(desk, "chart/data", query_context(dataset, asked), user)


def same_values(
    name: str,
    *,
    expected: Iterable[Sequence[object]],
    found: Result | Callable[[], Result],
    places: int = 2,
    strict: bool = False,
    kind: Kind | None = None,
    weight: float = 1,
) -> Check:
    """Compare rows whatever their order, and whatever the names and order of their columns."""

    def rows() -> list[Row]:
        result = found() if callable(found) else found
        return [_unnamed(row.values()) for row in result.readable()]

    return same_rows(
        name,
        expected=map(_unnamed, expected),
        found=rows,
        places=places,
        strict=strict,
        kind=kind,
        weight=weight,
    )


def _unnamed(values: Iterable[object]) -> Row:
    def place(value: object) -> tuple[bool, object]:
        return (True, value) if isinstance(value, int | float) else (False, str(value))

    return {str(number): value for number, value in enumerate(sorted(values, key=place), 1)}


def _ask(desk: Desk, path: str, body: object, user: str) -> Result:
    desk.await_port(PORT)
    reply = run_script(desk, "request", port=PORT, path=f"/api/v1/{path}", body=body, user=user)
    if reply["status"] != 200:
        return Result([], error=f"status {reply['status']}: {reply['text'][:300]}")
    try:
        first = json.loads(reply["text"])["result"][0]
        return Result([dict(row) for row in first["data"]], first["query"])
    except (LookupError, TypeError, ValueError):
        return Result([], error=f"the reply holds no rows: {reply['text'][:300]}")
