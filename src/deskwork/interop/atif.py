"""Episodes in Harbor's Agent Trajectory Interchange Format."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deskwork.core.actions import action_json
from deskwork.core.outcome import Outcome
from deskwork.interop.destination import require_empty
from deskwork.store.episode_folder import EpisodeFolder, TakenStep
from deskwork.store.files import write
from deskwork.store.run_folder import RunFolder

VERSION = "ATIF-v1.8"


def export_atif(runs: Sequence[RunFolder], out: Path) -> list[Path]:
    """Write a folder for each episode that began, with `trajectory.json` and its pictures."""
    require_empty(out)
    written: list[Path] = []
    for run in runs:
        for folder, outcome in run.outcomes():
            if EpisodeFolder(folder).has_begun:
                place = out / f"{len(written) + 1:04}-{folder.name}"
                for picture in folder.glob("[0-9]*.jpg"):
                    write(place / picture.name, picture.read_bytes())
                record = _trajectory(run, EpisodeFolder(folder), outcome)
                write(place / "trajectory.json", json.dumps(record, indent=1).encode())
                written.append(place / "trajectory.json")
    return written


def _trajectory(run: RunFolder, episode: EpisodeFolder, outcome: Outcome) -> dict[str, Any]:
    config, usage = run.manifest.config, outcome.usage
    steps: list[dict[str, Any]] = []
    for taken in episode.steps():
        if not taken.is_look:
            steps.append(_step(taken, len(steps), episode))
        elif len(steps) > 1:  # A look is no step, so its screen joins those that came before it.
            steps[-1]["observation"]["results"].append({"content": _shown(taken)})
        else:
            steps[0]["message"] += _shown(taken)
    return {
        "schema_version": VERSION,
        "session_id": f"{run.path.name}/{episode.path.name}",
        "agent": {
            "name": str(config.get("agent")),
            "version": run.manifest.versions.get("deskwork", ""),
            "model_name": config.get("model"),
        },
        "steps": steps,
        "final_metrics": {
            "total_prompt_tokens": usage.input_tokens,
            "total_completion_tokens": usage.output_tokens,
            "total_cached_tokens": usage.cached_tokens,
            "total_cost_usd": usage.cost,
            "total_steps": len(steps),
        },
        "extra": outcome.model_dump(mode="json"),
    }


def _shown(taken: TakenStep) -> list[dict[str, Any]]:
    seen = taken.seen
    text = "\n".join(filter(None, [seen.error or seen.effect, seen.output, seen.text]))
    picture = {"media_type": "image/jpeg", "path": f"{taken.number:03}.jpg"}
    return [{"type": "text", "text": text}, {"type": "image", "source": picture}]


def _step(taken: TakenStep, number: int, episode: EpisodeFolder) -> dict[str, Any]:
    content = _shown(taken)
    if not number:
        task = {"type": "text", "text": episode.instruction()}
        return {
            "step_id": 1,
            "timestamp": taken.time,
            "source": "user",
            "message": [task, *content],
        }
    arguments = action_json(taken.action) if taken.action else {"type": "malformed"}
    call, name = f"call-{number}", arguments.pop("type")
    step: dict[str, Any] = {
        "step_id": number + 1,
        "timestamp": taken.time,
        "source": "agent",
        "message": taken.thought,
        "tool_calls": [{"tool_call_id": call, "function_name": name, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": call, "content": content}]},
    }
    if taken.reasoning:
        step["reasoning_content"] = taken.reasoning
    if (usage := taken.usage).calls:
        step["metrics"] = {
            "prompt_tokens": usage.input_tokens,
            "completion_tokens": usage.output_tokens,
            "cached_tokens": usage.cached_tokens,
            "cost_usd": usage.cost,
        }
    return step
