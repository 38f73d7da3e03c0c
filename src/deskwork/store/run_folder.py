"""A run folder: plain files that say what was run, each step taken, and each outcome."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from deskwork.core.actions import Action, ActionLike, action_json, explain, parse_action
from deskwork.core.agent import Decision
from deskwork.core.errors import ActionError, Fault, UsageError
from deskwork.core.observation import Observation
from deskwork.core.outcome import Judgement, Outcome, Usage

FORMAT = 1


class Planned(BaseModel, frozen=True):
    """One episode of a run."""

    task: str
    seed: int
    # Its folder's name, under episodes/.
    name: str = Field(pattern=r"^\w[\w.-]*$")


class Manifest(BaseModel):
    format: int = FORMAT
    created: datetime
    # The versions of Deskwork and of each application.
    versions: dict[str, str]
    # The options that the run was started with.
    config: dict[str, Any]


@dataclass(frozen=True)
class TakenStep:
    number: int
    # None for step 0, which only looks, and for an action that could not be read.
    action: Action | None
    # What was seen after it.
    seen: Observation
    thought: str
    usage: Usage


class EpisodeFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def begin(self, instruction: str) -> None:
        self._write("instruction.txt", instruction.encode(errors="replace"))

    def add_step(
        self, number: int, decision: Decision | None, seen: Observation, seconds: float
    ) -> None:
        """Record an action and the look that followed it. Step 0 is the first look."""
        picture = f"{number:03}.jpg"
        self._write(picture, seen.screenshot)
        looked = {name: value for name, value in asdict(seen).items() if name != "screenshot"}
        line: dict[str, Any] = {"step": number, "action": None, "seconds": seconds}
        line["screenshot"] = picture
        if decision:
            line |= {
                "action": _recordable(decision.action),
                "thought": decision.thought,
                "details": dict(decision.details),
                "usage": asdict(decision.usage),
            }
        _append(self.path / "steps.jsonl", line | looked)

    def add_logs(self, logs: Mapping[str, str]) -> None:
        for name, text in logs.items():
            if text:
                self._write(f"logs/{slug(name)}.log", text.encode(errors="replace"))

    def finish(self, outcome: Outcome) -> None:
        """The outcome is written last and whole, so a folder that has one is complete."""
        self._write("outcome.partial", json.dumps(outcome.model_dump(), indent=2).encode())
        (self.path / "outcome.partial").replace(self.path / "outcome.json")

    def add_judgement(self, judgement: Judgement) -> None:
        """Verdicts stand beside the outcome, which never changes. The last one counts."""
        _append(self.path / "verdicts.jsonl", judgement.model_dump(mode="json"))

    def instruction(self) -> str:
        return (self.path / "instruction.txt").read_bytes().decode()

    def steps(self) -> Iterator[TakenStep]:
        observation = TypeAdapter(Observation)
        with (path := self.path / "steps.jsonl").open("rb") as file:
            for number, line in enumerate(file):
                if not line.endswith(b"\n"):
                    return
                picture = (self.path / f"{number:03}.jpg").read_bytes()
                try:
                    fields = {**json.loads(line), "screenshot": picture}
                    seen = observation.validate_python(fields)
                except (ValueError, TypeError) as error:
                    damage = f"{path}, line {number + 1}, is damaged: {_cause(error)}."
                    raise UsageError(damage) from None
                action = None
                with suppress(ActionError):
                    action = parse_action(fields.get("action"))
                usage = Usage(**fields.get("usage", {}))
                yield TakenStep(number, action, seen, fields.get("thought", ""), usage)

    def _write(self, name: str, content: bytes) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)


class RunFolder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest

    @classmethod
    def create(
        cls, path: Path | None, label: str, config: dict[str, Any], versions: dict[str, str]
    ) -> Self:
        """Start a run at `path`, or else in a new folder under ./runs. Nothing is overwritten."""
        now = datetime.now(UTC)
        versions = {"deskwork": version("deskwork"), **versions}
        manifest = Manifest(created=now, versions=versions, config=config)
        path = path or Path("runs", f"{now:%Y%m%d-%H%M%S}-{slug(label)}-{os.urandom(2).hex()}")
        try:
            path.mkdir(parents=True, exist_ok=True)
            if any(path.iterdir()):
                raise FileExistsError
            with (path / "run.json").open("x", encoding="utf-8") as file:
                file.write(manifest.model_dump_json(indent=2))
        except FileExistsError:
            raise UsageError(f"{path} exists and is not an empty folder. Choose another.") from None
        except OSError as error:
            raise UsageError(f"Cannot write a run to {path}: {error.strerror}.") from None
        return cls(path.resolve(), manifest)

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            fields = json.loads((path / "run.json").read_bytes())
            if isinstance(fields, dict) and fields.get("format") != FORMAT:
                raise UsageError(
                    f"{path} has format {fields.get('format')!r}, and this Deskwork reads format "
                    f"{FORMAT}. Upgrade Deskwork."
                )
            return cls(path.resolve(), Manifest.model_validate(fields))
        except UsageError:
            raise
        except OSError as error:
            raise UsageError(f"{path} is not a run folder: run.json: {error.strerror}.") from None
        except ValueError as error:
            raise UsageError(f"{path / 'run.json'} is damaged: {_cause(error)}.") from None

    def plan(self, task: str, seed: int, variant: str = "") -> EpisodeFolder:
        """Announce an episode. From now on it counts, as an error if it never gets an outcome."""
        stem = slug("--".join(filter(None, [task, f"seed{seed}", variant])))
        (self.path / "episodes").mkdir(exist_ok=True)
        name, copy = stem, 1
        while (self.path / "episodes" / name).exists():  # Two ids can make the same name.
            name = f"{stem}-{(copy := copy + 1)}"
        (self.path / "episodes" / name).mkdir()
        _append(self.path / "episodes.jsonl", Planned(task=task, seed=seed, name=name).model_dump())
        return EpisodeFolder(self.path / "episodes" / name)

    def outcomes(self) -> list[tuple[Path, Outcome]]:
        """Every planned episode's folder and outcome, in the order of planning."""
        index = self.path / "episodes.jsonl"
        # What follows the last line break is a line still being written, or cut short.
        lines = index.read_bytes().split(b"\n")[:-1] if index.exists() else []
        found = []
        for number, line in enumerate(lines, 1):
            try:
                planned = Planned.model_validate_json(line)
            except ValueError as error:
                raise UsageError(f"{index}, line {number}, is damaged: {_cause(error)}.") from None
            folder = self.path / "episodes" / planned.name
            found.append((folder, _read_outcome(folder, planned)))
        return found


def _read_outcome(folder: Path, planned: Planned) -> Outcome:
    reading = "outcome.json"
    try:
        outcome = Outcome.model_validate(json.loads((folder / reading).read_bytes()))
        if outcome.status == "unscored" and (folder / (reading := "verdicts.jsonl")).exists():
            for last in (folder / reading).read_bytes().split(b"\n")[-2:-1]:
                return outcome.judged(Judgement.model_validate(json.loads(last)))
        return outcome
    except FileNotFoundError:
        why = "the episode has not finished"
    except (OSError, ValueError) as error:
        why = f"{reading} is damaged: {_cause(error)}"
    return Outcome(task=planned.task, seed=planned.seed).spoiled_by(Fault("harness", why))


def _recordable(action: ActionLike) -> object:
    try:
        return action_json(parse_action(action))
    except ActionError:
        return {"malformed": repr(action)[:2000]}


def _append(path: Path, line: dict[str, Any]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(line, default=repr) + "\n")


def _cause(error: Exception) -> str:
    return explain(error) if isinstance(error, ValidationError) else str(error)


def slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text, flags=re.ASCII).strip("-.")[:150] or "unnamed"
