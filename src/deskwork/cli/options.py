"""Arguments and options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deskwork.core.errors import UsageError

MAX_SEEDS = 1_000_000
TASKS_HELP = (
    "demo, core, all, hard, an application, a stage, a task id, ID@SIZE, a task file, "
    "miniwob[/NAME], spider2v:PATH, mind2web:PATH, web:FILE or failed:RUN."
)

Tasks = Annotated[list[str], Argument(metavar="TASKS...", help=TASKS_HELP)]
Domains = Annotated[
    list[str] | None, Option("--domain", help="Of Spider2-V's tasks, those of any domain given.")
]
Tags = Annotated[
    list[str] | None, Option("--tag", help="Of Spider2-V's tasks, those with every tag given.")
]
Split = Annotated[
    str | None, Option("--split", metavar="train|test", help="Only the tasks of this split.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Seeds = Annotated[
    list[int] | None, Option("--seed", help="Varies the data; repeat it for several. [default: 0]")
]
Seed = Annotated[int, Option(help="Varies the data.")]
Jobs = Annotated[
    int | None,
    Option(min=1, max=4096, help="Episodes at once. [default: by the cores and free memory]"),
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run folder. [default: a new one under ./runs]")
]
Ray = Annotated[
    str | None,
    Option(metavar="[ADDRESS]", help="Play on a Ray cluster; with no address, a local one."),
]
Port = Annotated[int, Option(min=0, max=65535, help="Of the page; 0 takes any that is free.")]
ListenAll = Annotated[
    bool,
    Option("--listen-all", help="Serve the page on every interface, as a container must."),
]
OpenBrowser = Annotated[bool, Option(help="Open the page in your browser, if there is a screen.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Install missing system packages without asking.")]
OwnTasks = Annotated[
    list[str] | None,
    Option(metavar="TASKS", help="Where the run's tasks are, if Deskwork cannot find them by id."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="The value of {NAME}. Repeat it for several."),
]
KeepApprovals = Annotated[
    bool,
    Option("--keep-approvals", help="Keep what you approve in the chore, for those steps alone."),
]


def read_seeds(text: str) -> list[int]:
    """A count, such as 5 for the seeds 0 to 4, or a list with ranges, such as 0-9,20."""
    spans = [re.fullmatch(r"\s*(\d{1,15})(?:-(\d{1,15}))?\s*", part) for part in text.split(",")]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if len(ranges) == len(spans) == 1 and "-" not in text:
        ranges = [range(ranges[0].start)]
    if len(ranges) < len(spans) or not all(ranges):
        raise UsageError(f"--seeds takes a count like 5, or seeds like 0-9,20, not {text[:80]!r}.")
    if sum(map(len, ranges)) > MAX_SEEDS:
        raise UsageError(f"--seeds takes at most {MAX_SEEDS:,} seeds.")
    return [seed for span in ranges for seed in span]


def distinct(seeds: list[int] | None) -> list[int]:
    return list(dict.fromkeys(seeds or [0]))
