"""Arguments and options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deskwork.core.errors import UsageError

TASKS_HELP = (
    "demo, all, an application, a stage, a task id, a task file, miniwob[/NAME], mind2web:PATH "
    "or web:FILE."
)

Tasks = Annotated[list[str], Argument(metavar="TASKS...", help=TASKS_HELP)]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Seeds = Annotated[
    list[int] | None, Option("--seed", help="Varies the data; repeat it for several. [default: 0]")
]
Jobs = Annotated[
    int | None,
    Option(min=1, max=256, help="Episodes at once. [default: one for each core, up to 8]"),
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run folder. [default: a new one under ./runs]")
]
Yes = Annotated[bool, Option("--yes", "-y", help="Install missing system packages without asking.")]


def read_size(text: str) -> tuple[int, int]:
    if not (size := re.fullmatch(r"(\d{1,5})\s*[x×X]\s*(\d{1,5})", text.strip())):  # noqa: RUF001
        raise UsageError(f"A size is written like 1920x1080, not {text!r}.")
    return int(size[1]), int(size[2])


def distinct(seeds: list[int] | None) -> list[int]:
    return list(dict.fromkeys(seeds or [0]))
