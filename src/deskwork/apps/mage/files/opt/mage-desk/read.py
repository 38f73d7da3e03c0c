"""Print the rows of Mage's database and the project's files, as JSON."""

import ast
import hashlib
import json
import os
import sqlite3
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import yaml
from mage_ai.shared.croniter import croniter

PROJECT = Path("/home/user/etl")
DATABASE = "file:/home/user/.mage/etl/mage-ai.db?mode=ro"
CODE_RUN = Path("/home/user/.mage/code-run")
TABLES = ("pipeline_schedule", "pipeline_run", "block_run", "backfill", "secret")
JSON_COLUMNS = ("variables", "settings", "event_variables")
TAGS = """select name from tag join tag_association on tag.id = tag_id
where taggable_type = 'PipelineSchedule' and taggable_id = ? order by name"""
MAX_BYTES = 1 << 20
# The folders that Mage and Python fill by themselves, though never among the deliveries.
OWN = (
    ".cache", ".file_versions", ".git", ".logs", ".operation_history", ".presenters", ".spark",
    ".ssh_tunnel", ".variables", "__pycache__",
)  # fmt: skip


def mapping(text):
    value = json.loads(str(text or "null"))
    return value if isinstance(value, dict) else {}


def rows(database, table):
    found = [dict(row) for row in database.execute(f"select * from {table} order by id")]
    return [row | {key: mapping(row[key]) for key in JSON_COLUMNS if key in row} for row in found]


def firings(line):
    """The first year's starts by Mage's own reading of a cron line, up to 366 of them."""
    if not line or not croniter.is_valid(line):
        return []
    times, found = croniter(line, datetime(2024, 12, 31, 23, 59, 59)), []
    with suppress(ValueError):  # It names a day that never comes.
        while len(found) < 366 and (time := times.get_next(datetime)).year == 2025:
            found.append(time)
    return found


def content(path):
    """Settings by their meaning, and other files by a digest."""
    if not path.is_file():
        return "not a file"
    with path.open("rb") as file:
        held = file.read(MAX_BYTES)
    if path.suffix == ".yaml":
        with suppress(yaml.YAMLError):
            return yaml.safe_load(held)
    # Mage's editor saves a block that was only looked at, with or without its last line end.
    return hashlib.sha256(held.rstrip()).hexdigest()


def meaning(code):
    """Without spacing, and without Python's comments."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.dump(ast.parse(code))
    return code.split()


def is_outdated(noted):
    """Whether a block has other code than serve.py noted when it ran."""
    with suppress(OSError, TypeError, ValueError):
        path, code = json.loads(noted.read_text())
        return meaning_of(Path(path)) != meaning(code)
    return True


def meaning_of(path):
    if not path.is_file():
        return None
    with path.open() as file:
        return meaning(file.read(MAX_BYTES))


def files():
    for folder, below, names in os.walk(PROJECT):
        if not Path(folder).is_relative_to(PROJECT / "landing"):
            below[:] = [name for name in below if name not in OWN]
        for path in (Path(folder, name) for name in names):
            yield str(path.relative_to(PROJECT)), content(path)


database = sqlite3.connect(DATABASE, uri=True, timeout=60)
database.row_factory = sqlite3.Row
database.execute("begin")
tables = {table: rows(database, table) for table in TABLES}
for trigger in tables["pipeline_schedule"]:
    trigger["tags"] = [name for (name,) in database.execute(TAGS, [trigger["id"]])]
    trigger["firings"] = firings(trigger["schedule_interval"])
database.close()
outdated = [noted.name for noted in CODE_RUN.glob("*") if is_outdated(noted)]
found = {"tables": tables, "files": dict(files()), "outdated": outdated}
# A key in YAML may be a date.
print(json.dumps(found, default=str, skipkeys=True))
