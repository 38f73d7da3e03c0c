"""Registering databases and datasets. Each `add_` function returns the new thing's id."""

from collections.abc import Mapping

from deskwork.apps.superset.server import call
from deskwork.core.desk import Desk


def duckdb_address(path: str) -> str:
    """Read-only, so that Superset can share the file. It holds it only while a query runs."""
    return f"duckdb:////home/user/{path}?access_mode=read_only"


def add_database(desk: Desk, name: str, address: str, **settings: object) -> int:
    """`address` is a SQLAlchemy URL for SQLite, DuckDB or PostgreSQL, and must answer by now."""
    body = {"database_name": name, "sqlalchemy_uri": address, "expose_in_sqllab": True}
    return int(call(desk, "database/", body | settings)["id"])


def add_dataset(
    desk: Desk, database: int, name: str, *, schema: str = "main", sql: str | None = None
) -> int:
    """The table or view of that name, or with `sql` a virtual dataset."""
    body = {"database": database, "schema": schema, "table_name": name, "sql": sql}
    return int(call(desk, "dataset/", body)["id"])


def set_metrics(desk: Desk, dataset: int, expressions: Mapping[str, str]) -> None:
    """Add saved metrics, or change those that have these names."""
    _set(desk, dataset, "metric", expressions)


def set_column(desk: Desk, dataset: int, name: str, expression: str) -> None:
    """Add a calculated column, or change the one that has this name."""
    _set(desk, dataset, "column", {name: expression})


def _set(desk: Desk, dataset: int, kind: str, expressions: Mapping[str, str]) -> None:
    # Superset deletes those that an update leaves out.
    key = f"{kind}_name"
    present = call(desk, f"dataset/{dataset}")["result"][f"{kind}s"]
    parts = {
        old[key]: {field: old[field] for field in ("id", key, "expression")} for old in present
    }
    for name, expression in expressions.items():
        parts.setdefault(name, {key: name})["expression"] = expression
    call(desk, f"dataset/{dataset}", {f"{kind}s": list(parts.values())}, "PUT")
