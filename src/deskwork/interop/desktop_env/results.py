"""Run folders in the layout of Spider2-V's results."""

import itertools
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL import Image

from deskwork.core.actions import Done, Fail, Python, Wait, action_json
from deskwork.core.errors import UsageError
from deskwork.core.outcome import Outcome
from deskwork.interop.desktop_env.tree import as_table
from deskwork.interop.destination import require_empty
from deskwork.store.episode_folder import EpisodeFolder, TakenStep, slug
from deskwork.store.files import replaced, write
from deskwork.store.run_folder import RunFolder

OBSERVATION_SPACES = {"a11y": "a11y_tree", "both": "screenshot_a11y_tree"}
RAG_SUFFIXES = {"text": "_rag", "markdown": "_rag.md", "html": "_rag.html"}

_TASK = re.compile(r"spider2v/([^/]+)/([^/]+)")


@dataclass
class Experiment:
    """A folder that holds each task at most once, all played with the same options."""

    folder: str
    scored: int = 0
    errors: int = 0


@dataclass
class Exported:
    experiments: list[Experiment] = field(default_factory=list)
    # Episodes of other suites, which would pass for Spider2-V's in its domains' folders.
    left_out: int = 0


def export_results(runs: Sequence[RunFolder], out: Path) -> Exported:
    require_empty(out)
    exported = Exported()
    experiments: dict[tuple[str, int], Experiment] = {}
    plays: Counter[tuple[str, str]] = Counter()
    for run in {run.path: run for run in runs}.values():
        config = {k: v for k, v in run.manifest.config.items() if k not in ("seeds", "repeats")}
        options = json.dumps(config, sort_keys=True)
        for folder, outcome in run.outcomes():
            if not (task := _TASK.fullmatch(outcome.task)):
                exported.left_out += 1
                continue
            below = "/".join(map(slug, task.groups()))
            plays[options, below.lower()] += 1
            if (key := (options, plays[options, below.lower()])) not in experiments:
                free = next(out / name for name in _names(config) if not (out / name).exists())
                experiments[key] = Experiment(str(free))
            experiment = experiments[key]
            _write_episode(EpisodeFolder(folder), outcome, Path(experiment.folder, below))
            experiment.scored += outcome.score is not None
            experiment.errors += outcome.score is None
    if not experiments:
        raise UsageError("These runs have no episode of a spider2v: task.")
    exported.experiments = [*experiments.values()]
    return exported


def _names(config: dict[str, Any]) -> Iterator[str]:
    """The name for these options, and then others to fall back on."""
    agent, model = str(config.get("agent")), str(config.get("model") or "").split(":", 1)[-1]
    is_direct = agent == "direct"  # It is the one that works as Spider2-V's own agent does.
    actions = config.get("actions", "json") if is_direct else "json"
    observation = config.get("observation", "both")
    player = model if is_direct else "-".join(filter(None, [Path(agent).name, model]))
    rag = RAG_SUFFIXES.get(config.get("docs_format", ""), "_rag") if config.get("docs") else ""
    # Execution feedback is always on: every observation says how the last action went.
    name = slug(f"{actions}_{OBSERVATION_SPACES.get(observation, observation)}_{player}")
    yield f"{name}{rag}_ef"
    yield from (f"{name}{rag}_ef_{copy}" for copy in itertools.count(2))


def _write_episode(episode: EpisodeFolder, outcome: Outcome, place: Path) -> None:
    lines: list[dict[str, Any]] = []
    began = episode.has_begun
    log = [f"Instruction: {episode.instruction()}"] if began else []
    for before, taken in itertools.pairwise(episode.steps() if began else ()):
        if taken.is_look:
            continue
        number, stamp = len(lines) + 1, _timestamp(episode.path / f"{taken.number:03}.jpg")
        name = f"step_{number}_{stamp}"
        png = place / "screenshots" / f"{name}.png"
        with (
            Image.open(episode.path / f"{before.number:03}.jpg") as picture,
            replaced(png) as partial,
        ):
            picture.save(partial, "PNG", compress_level=1)
        write(place / "a11y_trees" / f"{name}.txt", as_table(before.seen))
        lines.append({"step_num": number, "action_timestamp": stamp, **_action(taken)})
        log.append(f"Step {number}: {taken.thought or lines[-1]['action']}")
    if outcome.score is None:
        lines.append({"Error": outcome.fault or "the episode has no score"})
    write(place / "trajectory.jsonl", "".join(f"{json.dumps(line)}\n" for line in lines).encode())
    log.append(f"Outcome: {json.dumps(outcome.model_dump(mode='json'), indent=2)}\n")
    stamp = _timestamp(episode.path / "outcome.json")
    write(place / f"result-{stamp}.log", "\n".join(log))
    if episode.video.is_file():
        with replaced(place / "recording.mp4") as partial:
            shutil.copyfile(episode.video, partial)
    if outcome.score is not None:
        write(place / "result.txt", f"{outcome.score}\n".encode())


def _action(taken: TakenStep) -> dict[str, Any]:
    action, seen = taken.action, taken.seen
    info: dict[str, Any] = {"status": "success", "output": seen.output or "", "error": ""}
    shown: object
    if isinstance(action, Wait | Done | Fail):
        shown = action.type.upper()
    else:
        shown = action.code if isinstance(action, Python) else action and action_json(action)
        info["returncode"] = 0
    if seen.error:
        info = {"status": "error", "message": seen.error}
    return {"action": shown, "reward": 0, "done": isinstance(action, Done | Fail), "info": info}


def _timestamp(file: Path) -> str:
    """A run folder keeps how long each step took, and only its files' times say when."""
    moment = datetime.fromtimestamp(file.stat().st_mtime) if file.exists() else datetime.now()
    return f"{moment:%Y%m%d@%H%M%S}"
