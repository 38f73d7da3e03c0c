"""The files that dlt keeps of each load, in its folder in the home folder."""

import re
import zlib
from collections.abc import Sequence

from deskwork.apps.tables import Row
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

_PIPELINES = ".dlt/pipelines"
# A merge's statement is a job too, and has no rows.
_JOB = re.compile(r"[^/]+/load/loaded/([^/]+)/completed_jobs/[^/]+(?<!\.sql)")
_AS_TEXT = (".insert_values.gz", ".jsonl.gz")
_MAX_BYTES = 1 << 24


def strangers(desk: Desk, rows: Sequence[Row]) -> list[Row]:
    """The rows that name a load whose files lack them. A load with no such files says nothing."""
    named = [row for row in rows if "_dlt_load_id" in row and "_dlt_id" in row]
    texts = {load: _text(desk, load) for load in {str(row["_dlt_load_id"]) for row in named}}
    return [
        row
        for row in named
        if (text := texts[str(row["_dlt_load_id"])]) and not _holds(text, row["_dlt_id"])
    ]


def _holds(text: str, row_id: object) -> bool:
    return any(f"{quote}{row_id}{quote}" in text for quote in "'\"")


def _text(desk: Desk, load: str) -> str:
    """Empty if the files are gone, or if any is of a kind such as Parquet."""
    try:
        jobs = [p for p in desk.files(_PIPELINES) if (job := _JOB.fullmatch(p)) and job[1] == load]
        if not all(path.endswith(_AS_TEXT) for path in jobs):
            return ""
        packed = (desk.read(f"{_PIPELINES}/{path}") for path in jobs)
        texts = (zlib.decompressobj(wbits=31).decompress(each, _MAX_BYTES) for each in packed)
        return b"".join(texts).decode(errors="replace")
    except (UnreadableError, zlib.error):
        return ""
