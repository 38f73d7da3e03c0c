"""Airbyte's connectors, run by PyAirbyte from a project in ~/connectors."""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path

from deskwork.apps.billing import Billing
from deskwork.apps.projects import Contents, Files, Project, filled, filled_tree
from deskwork.apps.tables import Row
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

CONNECTORS = Project("airbyte", "connectors")
SCRIPT = "sync.py"
MANIFEST = "manifest.yaml"
RUN = f"python {SCRIPT}"
# What PyAirbyte prints at the end of a read.
SYNCED = "Sync completed"
EXTRACTED_AT = "_airbyte_extracted_at"
# The warehouse is the agent's own file, so a goal can ask only for what a sync leaves there.
SYNCED_MEANS = "A table counts as synced if it is as PyAirbyte would leave it, with its records."

_OWN_COLUMNS = {"_airbyte_raw_id", EXTRACTED_AT, "_airbyte_meta"}
_STATE = {"source_name", "stream_name", "table_name", "state_json", "last_updated"}
_OWN_TABLES = {
    "_airbyte_destination_state": {"destination_name", *_STATE},
    "_airbyte_state": _STATE,
    "_airbyte_streams": {"source_name", "stream_name", "table_name", "catalog_metadata"},
}
# An early draft of UUID 7, which begins with the time in seconds.
_RAW_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f])[0-9a-f]{3}-7[0-9a-f-]{21}")
_HERE = Path(__file__).parent


def snippet(name: str, /, **values: object) -> str:
    return filled(_HERE / "snippets" / name, values)


def billing_project(billing: Billing, manifest: str) -> dict[str, str]:
    """A low-code connector for the billing service, with one of the manifests in `snippets`."""
    files = filled_tree(_HERE / "project", billing.values) | billing.manual
    return files | {MANIFEST: snippet(manifest, **billing.values)}


def edit_and_run(files: Files, desk: Desk) -> None:
    """A way through a task with no screen."""
    CONNECTORS.write(desk, files)
    desk.run(RUN, cwd=CONNECTORS.folder)


def sync_other_account(desk: Desk, billing: Billing, *, must_work: bool = False) -> Contents:
    """What a clean copy of the project makes of an account that the agent has not seen."""
    with CONNECTORS.trial(desk, {billing.key: billing.other_key}, network=True) as trial:
        CONNECTORS.run(trial, RUN.split(), must_work=must_work)
        return CONNECTORS.contents(trial)


def is_own(table: str, columns: Collection[str] = ()) -> bool:
    """Whether a table such as "billing._airbyte_state" is one in which PyAirbyte keeps records."""
    own = _OWN_TABLES.get(table.partition(".")[2])
    return own is not None and own.issuperset(columns)  # Any table can be given such a name.


def data_tables(contents: Contents) -> set[str]:
    """The tables and views other than PyAirbyte's records."""
    return {name for name in contents.rows if not is_own(name, contents.types.get(name, ()))}


def synced(contents: Contents, table: str, integers: Collection[str] = ()) -> list[Row]:
    """The rows of a table that PyAirbyte keeps, without its own columns.

    The columns in `integers` must be of the type that it gives those which are declared so.
    """
    rows, types = contents.built_as(table, "table"), contents.types.get(table, {})
    schema, _, stream = table.partition(".")
    streams = contents.rows.get(f"{schema}._airbyte_streams", [])
    if not any(row.get("table_name") == stream for row in streams):
        raise UnreadableError(f"PyAirbyte has no record of {table}")
    raw_ids = {str(row.get("_airbyte_raw_id")) for row in rows}
    if len(raw_ids) < len(rows) or not all(map(_is_stamped, rows)):
        raise UnreadableError(f"{table} has rows that are not as PyAirbyte writes them")
    if wrong := [column for column in integers if types.get(column) != "BIGINT"]:
        raise UnreadableError(f"{', '.join(wrong)} should be declared as integer")
    return contents.table(table, types.keys() - _OWN_COLUMNS)


def follows(later: object, earlier: object, *, minutes: int) -> bool:
    """Whether both are times, in this order to the second, and less than so many minutes apart."""
    if not isinstance(later, datetime) or not isinstance(earlier, datetime):
        return False
    end, start = (time.replace(microsecond=0, tzinfo=None) for time in (later, earlier))
    return start <= end < start + timedelta(minutes=minutes)


def _is_stamped(row: Row) -> bool:
    """PyAirbyte makes a record's id just after the connector has extracted it."""
    if not (raw_id := _RAW_ID.fullmatch(str(row.get("_airbyte_raw_id")))):
        return False
    made = datetime.fromtimestamp(int(raw_id[1] + raw_id[2], 16), UTC)
    return follows(made, row.get(EXTRACTED_AT), minutes=10) and row.get("_airbyte_meta") == "{}"
