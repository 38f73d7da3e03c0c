"""The data that Superset gives for a chart or a dataset, and comparing it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from deskwork.apps.superset.charts import query_context
from deskwork.apps.superset.server import PORT, run_script
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check


@dataclass(frozen=True)
class Result:
    """Times are milliseconds since 1970. If Superset refused, there are no rows and an `error`."""

    rows: list[Row]
    # What Superset sent to the database.
    sql: str = ""
    error: str = ""


def chart_data(desk: Desk, chart: int) -> Result:
    """What a saved chart draws now. A bar or line chart has one column for each series."""
    return _ask(desk, f"chart/{chart}/data/?force=true", None, "admin")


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
    name: str, *, expected: Iterable[Sequence[object]], found: Result, places: int = 2
) -> Check:
    """Compare rows whatever their order, and whatever the names and order of their columns."""
    if found.error:
        return Check(name, False, found=found.error)
    return same_rows(
        name,
        expected=map(_unnamed, expected),
        found=(_unnamed(row.values()) for row in found.rows),
        places=places,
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
    first = json.loads(reply["text"])["result"][0]
    return Result(first["data"], first["query"])
