"""Lists of live web tasks: SeeAct's or WebVoyager's JSON, or a spreadsheet's CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from deskwork.core.errors import UsageError
from deskwork.core.text import well_formed
from deskwork.host.loading import read_text

MAX_GOAL = 20_000
# The headings that each field may have, in lower case and without spaces or punctuation.
_HEADINGS = {
    "goal": ("confirmedtask", "goal", "task", "instruction", "ques"),
    "website": ("url", "website", "starturl", "site", "address", "web"),
    "id": ("taskid", "id", "annotationid"),
}
_NEEDED = "a goal (confirmed_task, goal or task) and an address (website or url)"
# What a column named Task often holds in place of the goal.
_NUMBERING = re.compile(r"(task|t|q|no)?[\W_]*\d[\d\W_]*", re.IGNORECASE)

Row = tuple[str, Mapping[str, object]]


@dataclass(frozen=True)
class WebTask:
    id: str
    goal: str
    website: str
    # Online-Mind2Web's: easy, medium or hard, and how many steps a person took.
    level: str = field(default="", repr=False)
    reference_length: str = field(default="", repr=False)


def read_task_list(path: Path) -> list[WebTask]:
    text = read_text(path)
    by_suffix = {".json": True, ".jsonl": True, ".csv": False, ".tsv": False}
    is_json = by_suffix.get(path.suffix.lower(), text.lstrip().startswith(("[", "{")))
    tasks: dict[str, WebTask] = {}
    try:
        for number, (where, row) in enumerate(_json_rows(text) if is_json else _csv_rows(text), 1):
            task = _task(where, row, f"{path.stem}-{number}")
            if tasks.setdefault(task.id, task) is not task:
                raise UsageError(f"{where} repeats the id {task.id!r}")
    except (UsageError, csv.Error) as error:
        raise UsageError(f"{path}: {error}.") from None
    if not tasks:
        raise UsageError(f"{path} holds no tasks. Each needs {_NEEDED}.")
    return [*tasks.values()]


def _json_rows(text: str) -> Iterator[Row]:
    """An array of objects, or objects one after another as in JSON Lines."""
    decoder, values, at = json.JSONDecoder(), [], 0
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise UsageError(f"this is not valid JSON: {error}") from None
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise UsageError(f"task {number} should be an object with {_NEEDED}")
        yield f"task {number}", value


def _csv_rows(text: str) -> Iterator[Row]:
    """The separator is the one with which a row names the columns. Titles may stand above it."""
    lines = io.StringIO(text, newline="").readlines()
    for separator in ",;\t|":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        header = next((row for row in reader if _is_header(row)), None)
        if not header:
            continue
        _check_quotes(lines, reader.line_num, separator)
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise UsageError(
                    f"line {reader.line_num} has more cells than the header. Put text that holds "
                    f"{separator!r} in double quotes"
                )
            if any(cell.strip() for cell in row) and not _is_header(row):
                yield f"line {reader.line_num}", dict(zip(header, row, strict=False))
        return
    raise UsageError(f"no row names the columns. There must be {_NEEDED}")


def _check_quotes(lines: list[str], skipped: int, separator: str) -> None:
    """A quote that is left open would swallow the rows below it."""
    # A strict reader also refuses spaces after a closing quote, which do no harm.
    tidy = (re.sub(r'" +(?=[,;\t|\r\n]|$)', '"', line) for line in lines[skipped:])
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True)
    sound = 0
    try:
        for _ in reader:
            sound = reader.line_num
    except csv.Error as error:
        raise UsageError(
            f"line {skipped + sound + 1} opens a double quote that does not close at the end of a "
            f"cell ({error}). Quote the whole cell, and write each quote within it twice"
        ) from None


def _is_header(row: list[str]) -> bool:
    keys = {_key(cell) for cell in row}
    return all(keys.intersection(_HEADINGS[name]) for name in ("goal", "website"))


def _task(where: str, row: Mapping[str, object], default_id: str) -> WebTask:
    cells = {_key(heading): value for heading, value in row.items()}
    fields = {}
    for name, headings in _HEADINGS.items():
        given = [cells[h] for h in headings if cells.get(h) not in (None, "")]
        if name == "goal":
            given.sort(key=_is_numbering)
        value = given[0] if given else ""
        if not isinstance(value, str | int):
            raise UsageError(f"{where}: the {name} should be text")
        fields[name] = well_formed(str(value)).replace("\r\n", "\n").strip()
    if missing := [name for name in ("goal", "website") if not fields[name]]:
        raise UsageError(f"{where} has no {missing[0]}. Each task needs {_NEEDED}")
    if _is_numbering(fields["goal"]):
        raise UsageError(
            f"{where}: the goal is only a number, {fields['goal'][:20]!r}. Name the column that "
            "says what to do `goal`"
        )
    if len(fields["goal"]) > MAX_GOAL:
        raise UsageError(f"{where}: the goal is longer than {MAX_GOAL:,} characters")
    level, length = (_short_text(cells.get(key)) for key in ("level", "referencelength"))
    return WebTask(fields["id"] or default_id, fields["goal"], fields["website"], level, length)


def _short_text(value: object) -> str:
    return well_formed(str(value)).strip()[:40] if isinstance(value, str | int) else ""


def _is_numbering(value: object) -> bool:
    return bool(_NUMBERING.fullmatch(str(value).strip()[:100]))


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()
