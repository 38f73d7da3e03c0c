"""Passed episodes as Multimodal-Mind2Web records."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskwork.core.actions import Click, Done, Fail, Hover, Select, Type
from deskwork.core.errors import UsageError
from deskwork.core.outcome import Outcome
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.store.files import replaced
from deskwork.store.run_folder import RunFolder
from deskwork.store.taken_actions import TakenAction, actions_in
from deskwork.suites.mind2web.writing import page_fields, write_parquet

_OPS = {Click: "CLICK", Hover: "CLICK", Type: "TYPE", Select: "SELECT"}


@dataclass
class Exported:
    file: str
    tasks: int = 0
    steps: int = 0
    # How many episodes or actions have no record, for each reason.
    left_out: Counter[str] = field(default_factory=Counter)


def export(runs: Sequence[RunFolder], path: Path) -> Exported:
    if path.suffix != ".parquet":
        raise UsageError("The records are written as Parquet, so name the file NAME.parquet.")
    if path.exists():
        raise UsageError(f"{path} exists. Choose another name.")
    exported = Exported(str(path.resolve()))
    with replaced(path) as partial:
        write_parquet(_tasks(runs, exported), partial)
        if not exported.steps:
            raise UsageError(
                "There is nothing to export: no episode passed with an action on an element. "
                "Make some with: deskwork run TASKS --agent reference"
            )
    return exported


def _tasks(runs: Sequence[RunFolder], exported: Exported) -> Iterator[list[dict[str, Any]]]:
    known = set()
    for folder, outcome in (episode for run in runs for episode in run.outcomes()):
        if outcome.status != "passed":
            exported.left_out["episodes that did not pass"] += 1
        elif outcome.marks or outcome.code_used:
            exported.left_out["episodes that were offline or used code"] += 1
        elif (outcome.task, outcome.seed) in known:
            exported.left_out["episodes that repeat a task and seed"] += 1
        elif rows := _rows(EpisodeFolder(folder), outcome, exported.left_out):
            known.add((outcome.task, outcome.seed))
            exported.tasks += 1
            exported.steps += len(rows)
            yield rows


def _rows(folder: EpisodeFolder, outcome: Outcome, left_out: Counter[str]) -> list[dict[str, Any]]:
    done = (taken for taken in actions_in(folder) if not taken.error)
    actions = [taken for taken in done if not isinstance(taken.action, Done | Fail)]
    group, _, name = outcome.task.partition("/")
    task = {
        "annotation_id": f"{outcome.task}@{outcome.seed}",
        "confirmed_task": folder.instruction(),
        "website": group,
        "domain": "Deskwork",
        "subdomain": name,
        "action_reprs": [str(taken) for taken in actions],
    }
    rows = []
    for index, taken in enumerate(actions):
        if not (operation := _operation(taken)):
            left_out["actions that only the history holds, such as keys"] += 1
            continue
        step = {
            "action_uid": f"{task['annotation_id']}#{index}",
            "operation": json.dumps(operation),
            "target_action_index": str(index),
            "target_action_reprs": task["action_reprs"][index],
        }
        rows.append(task | step | page_fields(taken.seen, taken.elements[0]))
    return rows


def _operation(taken: TakenAction) -> dict[str, str] | None:
    op = next((op for kind, op in _OPS.items() if isinstance(taken.action, kind)), None)
    if not op or not taken.elements:
        return None
    return {"original_op": taken.operation, "value": taken.value, "op": op}
