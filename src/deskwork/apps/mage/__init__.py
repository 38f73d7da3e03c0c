"""Mage, on a project in ~/etl whose pipelines load files into PostgreSQL."""

from deskwork.apps.mage.records import Block, Pipeline, Run, Trigger, notes, source
from deskwork.apps.mage.server import PROJECT, URL, open_page, start, write
from deskwork.apps.mage.state import (
    KEEP_THE_REST,
    KEPT,
    day_of,
    files_read,
    read,
    recurs,
    warehouse_unchanged,
)

__all__ = [
    "KEEP_THE_REST", "KEPT", "PROJECT", "URL", "Block", "Pipeline", "Run", "Trigger", "day_of",
    "files_read", "notes", "open_page", "read", "recurs", "source", "start", "warehouse_unchanged",
    "write",
]  # fmt: skip
