"""Jobs on live websites, laid out for Online-Mind2Web's own judge."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from deskwork.core.actions import Action, Aimed, action_json
from deskwork.core.errors import UsageError
from deskwork.core.locators import element_of
from deskwork.core.observation import Observation, Point
from deskwork.core.outcome import Outcome
from deskwork.interop.destination import require_empty
from deskwork.prompting import one_line
from deskwork.store.episode_folder import EpisodeFolder, slug
from deskwork.store.files import write
from deskwork.store.run_folder import RunFolder

SCHEMA = "online-mind2web-v2"
MAX_DESCRIPTION = 300

# The schema has a fixed list of verbs. The description says exactly what was done.
_VERBS = {
    "CLICK": "click drag mouse_down mouse_up dialog upload switch_tab close_tab focus",
    "TYPE": "type",
    "SELECT": "select",
    "SCROLL": "scroll",
    "HOVER": "hover",
    "PRESS_KEY": "press key_down key_up",
    "NAVIGATE": "goto new_tab",
    "GO_BACK": "back",
    "GO_FORWARD": "forward",
}
_OF_THE_PAGE = ("NAVIGATE", "GO_BACK", "GO_FORWARD")


@dataclass
class Exported:
    tasks: list[str] = field(default_factory=list)
    # How many episodes were left out, by the reason.
    left_out: Counter[str] = field(default_factory=Counter)


def export_for_webjudge(runs: Sequence[RunFolder], out: Path) -> Exported:
    """Write `TASK_ID/result.json` and `TASK_ID/trajectory/` for each task's first play."""
    require_empty(out)
    exported = Exported()
    for folder, outcome in (each for run in runs for each in run.outcomes()):
        task = outcome.task.removeprefix("web/")
        if task == outcome.task:
            exported.left_out["episodes of other suites"] += 1
        elif outcome.status == "error" and not outcome.judged_by:
            exported.left_out["errors"] += 1
        elif (out / slug(task)).exists():
            exported.left_out["further plays of a task"] += 1
        else:
            _write_task(EpisodeFolder(folder), outcome, task, out / slug(task))
            exported.tasks.append(task)
    if not exported.tasks:
        raise UsageError("These runs hold no finished job on a live website.")
    return exported


def _write_task(episode: EpisodeFolder, outcome: Outcome, task: str, place: Path) -> None:
    history: list[dict[str, Any]] = []

    def add(
        seen: Observation, url: str | None, action: str, status: str | None, thought: str
    ) -> None:
        write(place / "trajectory" / (picture := f"{len(history):04}.jpg"), seen.screenshot)
        said = {"action": action, "action_status": status, "thought": thought or None}
        history.append({"step": len(history), "screenshot": picture, "url": url, **said})

    steps = [*episode.steps()]
    for before, step in pairwise(steps):
        if step.action and not (step.is_look or step.action.ends_episode):
            verb = next(
                (v for v, kinds in _VERBS.items() if step.action.type in kinds.split()), "WAIT"
            )
            status = "FAILED" if step.seen.error else "SUCCESS"
            url = (step if verb in _OF_THE_PAGE else before).seen.url
            words = _in_words(verb, step.action, before.seen)
            add(before.seen, url, f"{words} | {status}", status, step.thought)
    answer = outcome.answer if outcome.ending == "done" else None
    last = steps[-1].seen
    add(last, last.url, f"TASK_COMPLETE -> ANSWER: {answer or ''}".strip(), None, "")
    length = outcome.facets.get("reference_length", "")
    result = {
        "schema_version": SCHEMA,
        "task": episode.instruction(),
        "task_id": task,
        "agent_final_answer": answer,
        "reference_length": int(length) if length.isdecimal() else None,
        "action_history": history,
    }
    write(place / "result.json", json.dumps(result, indent=1).encode())


def _in_words(verb: str, action: Action, seen: Observation) -> str:
    fields = action_json(action)
    words, target = [fields.pop("type")], "page"
    if isinstance(action, Aimed) and action.has_target:
        element = element_of(action, seen)
        point = element.box.center if element else None
        if action.x is not None and action.y is not None:
            point = Point(action.x, action.y)
        target = f"coords({point.x:.0f}, {point.y:.0f})" if point else target
        words += [f'the {element.role} "{element.name}"'] if element else []
    rest = {name: value for name, value in fields.items() if name not in Aimed.model_fields}
    words += [f"({name}: {json.dumps(value, ensure_ascii=False)})" for name, value in rest.items()]
    # The form's own separators may not stand in a description.
    said = one_line(" ".join(words), MAX_DESCRIPTION).replace("->", "→").replace("|", "/")
    return f"page -> {verb} -> {said}" if verb in _OF_THE_PAGE else f"{verb} {target} -> {said}"
