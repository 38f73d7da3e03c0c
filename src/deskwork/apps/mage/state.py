"""What Mage holds now, read from its database and the project. The server is not asked."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from deskwork.apps import postgres
from deskwork.apps.changes import changed_paths
from deskwork.apps.mage.server import PROJECT, STAGING, program
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

KEPT = "nothing else in Mage has changed"
KEEP_THE_REST = (
    "You may add one-off triggers, backfills, scratchpad blocks, tables in the schema "
    f"{STAGING}, and, outside landing, blocks' files and Python or YAML files. Change nothing else "
    "in Mage, its files or the warehouse."
)
RUN_SECONDS = 90

Record = Mapping[str, Any]

# What Mage notes for itself, or writes out as a default, whenever it saves.
_NOTED = {
    *("created_at", "updated_at", "last_enabled_at", "token", "metrics", "firings"),
    *("variables_dir", "all_upstream_blocks_executed", "downstream_blocks", "file_source"),
}
_DEFAULTS = (("executor_type", "local_python"), ("executor_count", 1))
# When a row was last written, in the form that Mage's own times have.
WRITTEN = "to_char(pg_xact_commit_timestamp(xmin) at time zone 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')"
_METADATA = re.compile(r"pipelines/([^/]+)/metadata\.yaml")
# Mage keeps the file of a block that is deleted, and writes settings. Any other new file is news.
_CODE = re.compile(
    r"(?!landing/).*\.(py|ya?ml)(\.test|\.temp)?|\.gitignore"
    r"|(custom|data_exporters|data_loaders|markdowns|scratchpads|sensors|transformers)"
    r"/[^.]+\.(sql|md|r)"
)


@dataclass(frozen=True)
class State:
    """The records are rows of Mage's tables. Files are digests, but for YAML, which is parsed."""

    triggers: Sequence[Record]
    runs: Sequence[Record]
    block_runs: Sequence[Record]
    backfills: Sequence[Record]
    secrets: Sequence[Record]
    files: Mapping[str, Any]
    # The ids, as text, of the block runs whose block has had its code changed since.
    outdated: Sequence[str] = ()

    def pipeline(self, name: str) -> Record:
        """Its settings, with its `blocks` by their names."""
        return _pipeline(self.files.get(f"pipelines/{name}/metadata.yaml"))

    def variables(self, pipeline: str) -> Record:
        return _mapping(self.pipeline(pipeline).get("variables"))

    def completed_since(self, before: "State", pipeline: str) -> list[Record]:
        """The runs that are new or were retried, and went through."""
        old = {(run["id"], run["completed_at"]) for run in before.runs}
        return [
            run
            for run in self.runs
            if (run["pipeline_uuid"], run["status"]) == (pipeline, "COMPLETED")
            and (run["id"], run["completed_at"]) not in old
        ]

    def has_every_block(self, run: Record) -> bool:
        """Whether its pipeline has gained no block since, other than notes."""
        mine = [each for each in self.block_runs if each["pipeline_run_id"] == run["id"]]
        # A dynamic block's children and a replica are named "BLOCK:MORE".
        ran = {str(each["block_uuid"]).partition(":")[0] for each in mine}
        blocks = self.pipeline(run["pipeline_uuid"])["blocks"]
        return all(name in ran or each.get("type") == "markdown" for name, each in blocks.items())

    def has_todays_code(self, run: Record) -> bool:
        """Whether each of its blocks still has the code that ran."""
        mine = [each for each in self.block_runs if each["pipeline_run_id"] == run["id"]]
        return not any(str(each["id"]) in self.outdated for each in mine)

    def loaded_since(self, before: "State", desk: Desk, table: str, column: str) -> set[str]:
        """The column's values whose rows were all written while a block of a completed run ran.

        If the column is named `day`, that must be the day's own run.
        """
        completed = {run["id"]: day_of(run) for run in self.runs if run["status"] == "COMPLETED"}
        spans = [
            (
                block["started_at"] or "",
                block["completed_at"] or "",
                completed[block["pipeline_run_id"]],
            )
            for block in self.block_runs
            if block["pipeline_run_id"] in completed and block not in before.block_runs
        ]
        query = f"select {column}::text as key, {WRITTEN} as written from public.{table}"
        rows = postgres.typed_rows(desk, query)
        return {row["key"] for row in rows} - {
            row["key"]
            for row in rows
            if not any(
                start <= str(row["written"]) <= end and (column != "day" or day == row["key"])
                for start, end, day in spans
            )
        }

    def unchanged(self, before: "State", may_run: str, but: Sequence[str] = ()) -> Check:
        """The pipeline `may_run` may be run, by one-off triggers, backfills and retries.

        `but` has globs for paths such as "trigger 3/settings/timeout",
        "pipeline NAME/blocks/NAME" and "file data_loaders/NAME.py".
        """
        old = dict(before._facts())
        runs = [f"run {run['id']}" for run in self.runs if run["pipeline_uuid"] == may_run]
        free = {
            *runs,
            *(f"backfill {b['id']}" for b in self.backfills if b["pipeline_uuid"] == may_run),
            *(
                f"trigger {t['id']}"
                for t in self.triggers
                if t["pipeline_uuid"] == may_run and not recurs(t)
            ),
        }
        loose = {f"file {p}" for p in self.files if _CODE.fullmatch(p)} - old.keys()
        new = {path: fact for path, fact in self._facts() if path not in loose}
        retried = [f"{run}/*" for run in runs]
        changed = changed_paths(old, new, [*but, *retried, *(free - old.keys())])
        return Check.equal(KEPT, expected=[], found=changed, kind="guard")

    def _facts(self) -> Iterator[tuple[str, object]]:
        for path, content in self.files.items():
            if named := _METADATA.fullmatch(path):
                yield from _flattened(f"pipeline {named[1]}", _pipeline(content))
            else:
                yield f"file {path}", content
        for run in self.runs:
            mine = [each for each in self.block_runs if each["pipeline_run_id"] == run["id"]]
            blocks = {each["block_uuid"]: [each["status"], each["completed_at"]] for each in mine}
            yield from _flattened(f"run {run['id']}", {**run, "blocks": blocks})
        for kind, records in (
            ("trigger", map(self._meaning, self.triggers)),
            ("backfill", self.backfills),
            ("secret", self.secrets),
        ):
            for record in records:
                yield from _flattened(f"{kind} {record['id']}", record)

    def _meaning(self, trigger: Record) -> Record:
        """Less the variables that only repeat the pipeline's, which its form fills in."""
        given = self.variables(trigger["pipeline_uuid"])
        own = {k: v for k, v in trigger["variables"].items() if str(v) != str(given.get(k))}
        # Mage switches a one-off trigger on for each run, and off only if that goes through.
        is_once = trigger["schedule_interval"] == "@once"
        return {**trigger, "variables": own, "status": None if is_once else trigger["status"]}


def warehouse_unchanged(desk: Desk, before: postgres.Snapshot, table: str) -> Check:
    """But for this table's rows, and what is in the staging schema."""
    but = [f"TABLE DATA public.{table}", f"* {STAGING}.*"]
    return before.unchanged(desk, but=but, kind="guard")


def recurs(trigger: Record) -> bool:
    """Mage's API leaves the type empty unless it is given, and the trigger is still timed."""
    is_timed = trigger["schedule_type"] in ("TIME", None)
    return is_timed and trigger["schedule_interval"] not in (None, "", "@once")


def files_read(desk: Desk, pipeline: str) -> set[str]:
    """The files that its runs have read, by the line that its loader logs.

    A run's variables would not tell, since they may be a trigger's that were changed since.
    """
    logs = f".mage/{PROJECT}/pipelines/{pipeline}/.logs"
    lines = desk.run(["grep", "-rhoaE", r"rows from [a-z0-9_-]+\.csv", logs], check=False).stdout
    return {line.removeprefix("rows from ") for line in lines.splitlines()}


def days_finished(desk: Desk, pipeline: str, block: str) -> set[str]:
    """The days for which the server has run a block to its end, even if the run is deleted."""
    return set(desk.files(f".mage/blocks-finished/{pipeline}/{block}"))


def day_of(run: Record) -> str:
    return str(run["execution_date"])[:10]


def read(desk: Desk) -> State:
    """A run that has been set going is given time to end."""
    deadline = time.monotonic() + RUN_SECONDS
    while _is_busy(state := _read(desk)) and time.monotonic() < deadline:
        time.sleep(1)
    return state


def _read(desk: Desk) -> State:
    ran = desk.run(program("read"), check=False)
    if ran.status:
        raise UnreadableError(f"Mage cannot be read: {ran.stderr.strip()[-300:]}")
    found = json.loads(ran.stdout)
    tables = ("pipeline_schedule", "pipeline_run", "block_run", "backfill", "secret")
    triggers, runs, block_runs, backfills, secrets = (found["tables"][name] for name in tables)
    return State(triggers, runs, block_runs, backfills, secrets, found["files"], found["outdated"])


def _is_busy(state: State) -> bool:
    """Only an active trigger's runs are started, and an active "@once" trigger makes one."""
    active = {each["id"]: each for each in state.triggers if each["status"] == "ACTIVE"}
    have_run = {run["pipeline_schedule_id"] for run in state.runs}
    return any(
        run["status"] == "RUNNING"
        or (run["status"] == "INITIAL" and run["pipeline_schedule_id"] in active)
        for run in state.runs
    ) or any(active[id]["schedule_interval"] == "@once" for id in active.keys() - have_run)


def _pipeline(metadata: object) -> Record:
    """Scratchpads are left out, since no run includes them."""
    blocks = _mapping(metadata).get("blocks")
    named = {
        str(block.get("uuid")): {**block, "status": None}
        for block in map(_mapping, blocks if isinstance(blocks, list) else [])
        if block.get("type") != "scratchpad"
    }
    for block in named.values():
        block["configuration"] = {**_mapping(block.get("configuration")), "file_path": None}
    return {**_mapping(metadata), "blocks": named, "created_at": None}


def _mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def _flattened(name: str, record: Record) -> Iterator[tuple[str, object]]:
    # Mage gives a deleted row's id to the next, so the id alone does not say that it is the same.
    yield name, (record.get("id"), record.get("created_at"))
    yield from _leaves(name, record)


def _leaves(path: str, record: Record) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if key in _NOTED or (key, value) in _DEFAULTS:
            continue
        if isinstance(value, dict):
            yield from _leaves(f"{path}/{key}", value)
        elif value or path.endswith("/variables"):
            # A form gives back a number as text.
            yield f"{path}/{key}", str(value)
