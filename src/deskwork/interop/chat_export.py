"""Episodes as conversations with pictures, for fine-tuning a model to be the `direct` agent."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from deskwork.core.agent import AgentOptions
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.errors import UsageError
from deskwork.core.options import EnvOptions
from deskwork.core.outcome import Outcome
from deskwork.core.text import well_formed
from deskwork.interop.destination import require_empty
from deskwork.interop.retelling import CannotRetellError, Exchange, retell
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.store.files import replaced
from deskwork.store.run_folder import RunFolder
from deskwork.suites.entry import Entry
from deskwork.suites.stored_tasks import find_tasks

# So many rows are held in memory. A picture that several of them show is stored once.
ROWS_IN_A_GROUP = 64

Row = dict[str, Any]

_PART = pa.struct([("type", pa.string()), ("text", pa.string())])
_COLUMNS = {
    "messages": pa.list_(pa.struct([("role", pa.string()), ("content", pa.list_(_PART))])),
    "images": pa.list_(pa.struct([("bytes", pa.binary()), ("path", pa.string())])),
    "task": pa.string(),
    "seed": pa.int64(),
    "episode": pa.string(),
    "turn": pa.int64(),
    "score": pa.float64(),
    "progress": pa.float64(),
}
# This makes Hugging Face's `datasets` decode the pictures. It works out the other columns itself.
_FEATURES = {"info": {"features": {"images": [{"_type": "Image"}]}}}
_SCHEMA = pa.schema(_COLUMNS, {"huggingface": json.dumps(_FEATURES), "deskwork_format": "1"})


@dataclass
class Exported:
    files: list[str] = field(default_factory=list)
    episodes: int = 0
    rows: int = 0
    # How many episodes have no rows, for each reason.
    left_out: Counter[str] = field(default_factory=Counter)


def export_chat(
    runs: Sequence[RunFolder], out: Path, options: AgentOptions, outcome: str, split: str
) -> Exported:
    """Write train.parquet, test.parquet or both. `outcome` and `split` may be "all"."""
    require_empty(out)
    exported = Exported()
    chosen = [each for run in runs for each in _chosen(run, outcome, split, exported.left_out)]
    with ExitStack() as unfinished:
        for name in "train", "test":
            rows = _rows([each for each in chosen if each.split == name], options, exported)
            writer = None
            while group := [*islice(rows, ROWS_IN_A_GROUP)]:
                if not writer:
                    exported.files.append(str(file := out.resolve() / f"{name}.parquet"))
                    partial = unfinished.enter_context(replaced(file))
                    writer = ParquetWriter(partial, _SCHEMA, dictionary_pagesize_limit=1 << 28)
                    unfinished.enter_context(writer)
                writer.write_table(pa.Table.from_pylist(group, _SCHEMA))
    if not exported.rows:
        reasons = "".join(f" Left out: {why}: {n}." for why, n in exported.left_out.items())
        raise UsageError(
            f"There is nothing to export.{reasons} "
            "Make some with: deskwork run core --split train --agent reference"
        )
    return exported


@dataclass(frozen=True)
class _Episode:
    folder: EpisodeFolder
    outcome: Outcome
    split: str
    abilities: frozenset[str]


def _chosen(run: RunFolder, status: str, split: str, left_out: Counter[str]) -> Iterator[_Episode]:
    entries, _ = find_tasks(run, run.planned(), ())
    for folder, outcome in run.outcomes():
        entry = entries.get(outcome.task)
        its_split = _split_of(outcome, entry)
        if outcome.status == "error" or status not in ("all", outcome.status):
            left_out[f"episodes whose status is {outcome.status}"] += 1
        elif outcome.marks:
            left_out["episodes on recorded screens"] += 1
        elif not its_split and split != "all":
            left_out["episodes of tasks that are not found, and so may be test tasks"] += 1
        elif split not in ("all", its_split):
            left_out[f"episodes of {its_split} tasks"] += 1
        else:
            abilities = entry.abilities(EnvOptions()) if entry else SCREEN_ACTIONS
            yield _Episode(EpisodeFolder(folder), outcome, its_split or "test", abilities)


def _split_of(outcome: Outcome, entry: Entry | None) -> str | None:
    """As it is today, since that is what a trained model will be tested on."""
    if entry:
        return entry.split or "train"
    return {"spider2v": "test", "web": "train"}.get(outcome.task.partition("/")[0])


def _rows(episodes: list[_Episode], options: AgentOptions, exported: Exported) -> Iterator[Row]:
    for episode in episodes:
        fitted = options.model_copy(update={"abilities": episode.abilities})
        try:
            exchanges = retell(episode.folder, fitted)
        except CannotRetellError as error:
            exported.left_out[f"episodes {error}"] += 1
            continue
        exported.episodes += 1
        exported.rows += len(exchanges)
        about = episode.outcome.model_dump(include={"task", "seed", "score", "progress"})
        about["episode"] = "/".join(episode.folder.path.parts[-3::2])
        for turn, exchange in enumerate(exchanges):
            yield _conversation(exchange) | about | {"turn": turn}


def _conversation(exchange: Exchange) -> Row:
    said = [("system", [exchange.system]), *((turn.role, turn.parts) for turn in exchange.turns)]
    messages, images = [], []
    for role, parts in [*said, ("assistant", [exchange.reply])]:
        content = [
            {"type": "text", "text": well_formed(part)}
            if isinstance(part, str)
            else {"type": "image"}
            for part in parts
        ]
        messages.append({"role": role, "content": content})
        images += [{"bytes": part} for part in parts if isinstance(part, bytes)]
    return {"messages": messages, "images": images}
