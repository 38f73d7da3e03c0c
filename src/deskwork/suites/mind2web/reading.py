"""Reading steps from JSON and Parquet files, a few at a time."""

import codecs
import json
from collections.abc import Collection, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from deskwork.core.actions import explain
from deskwork.core.errors import UsageError
from deskwork.suites.mind2web.ranks import Ranks
from deskwork.suites.mind2web.records import Answer
from deskwork.suites.mind2web.sources import data_files, ranks_file

ROWS_AT_ONCE = 4
BUFFER_BYTES = 1 << 20

Step = TypeVar("Step", bound=Answer)
# Where something stands in its file, in words, and its fields.
_Row = tuple[str, Any]


def read_steps(name: str, kind: type[Step]) -> Iterator[Step]:
    """Every step of the data that "mind2web:..." names."""
    known: set[tuple[str, str]] = set()
    ranks = Ranks(path) if (path := ranks_file(name)) else None
    for file in data_files(name):
        for where, fields in _rows(file, kind.model_fields):
            try:
                step = kind.model_validate(fields)
            except ValidationError as error:
                raise UsageError(f"{file}, {where}: {explain(error)}.") from None
            if (key := (step.annotation_id, step.action_uid)) in known:
                raise UsageError(f"{file}, {where}: step {key[1]} of task {key[0]} comes twice.")
            known.add(key)
            if ranks:
                ranks.give(step)
            yield step
    if not known:
        raise UsageError(f"{name} holds no steps.")


def _rows(path: Path, columns: Collection[str]) -> Iterator[_Row]:
    try:
        with path.open("rb") as file:
            if file.peek().startswith(b"PAR1"):
                yield from _parquet_rows(path, columns)
            else:
                yield from _json_rows(path, file)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None


def _parquet_rows(path: Path, columns: Collection[str]) -> Iterator[_Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        # With no buffer size, a whole column of a row group is read at once.
        with pyarrow.parquet.ParquetFile(path, buffer_size=BUFFER_BYTES, pre_buffer=False) as file:
            wanted = [name for name in file.schema_arrow.names if name in {*columns, "actions"}]
            batches = file.iter_batches(ROWS_AT_ONCE, columns=wanted, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield from _steps_in(f"row {number}", row)
    except pyarrow.ArrowException as error:
        raise UsageError(f"{path} is not a whole Parquet file: {error}") from None


def _json_rows(path: Path, file: BufferedReader) -> Iterator[_Row]:
    """An array of records, one record, or a record on each line."""
    import ijson

    # The files are too large to decode whole, and JSON tells its own encoding by its first bytes.
    encoding = json.detect_encoding(file.peek())
    prefix = "item" if file.peek().decode(encoding, "ignore").lstrip().startswith("[") else ""
    text = codecs.iterdecode(iter(lambda: file.read(BUFFER_BYTES), b""), encoding)
    number = 0
    try:
        records = ijson.items(
            ijson.from_iter(map(str.encode, text)), prefix, multiple_values=True, use_float=True
        )
        for number, record in enumerate(records, 1):
            yield from _steps_in(f"record {number}", record)
    except (ijson.JSONError, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:100].rstrip(".")
        where = f" after record {number}" if number else ""
        raise UsageError(f"{path} is neither Parquet nor JSON{where}: {cause}.") from None


def _steps_in(where: str, record: Any) -> Iterator[_Row]:
    """A record of Mind2Web is a whole task, and one of Multimodal-Mind2Web a single step."""
    if not isinstance(record, dict) or not isinstance(record.get("actions"), list):
        yield where, record
        return
    for index, action in enumerate(record.pop("actions")):
        if isinstance(action, dict):
            action = record | {"target_action_index": index} | action
        yield f"{where}, action {index + 1}", action
