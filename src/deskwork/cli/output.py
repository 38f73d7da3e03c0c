"""Printing: results go to standard output, and everything else to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from deskwork.core.text import printable

STYLES = {"passed": "green", "failed": "red", "error": "bold yellow", "unscored": "dim"}

notes = Console(stderr=True)


def plain(value: object, style: str = "") -> Text:
    """Text from tasks, pages and agents stays text: no markup, and no control characters."""
    return Text(printable(value), style)


def say(line: str) -> None:
    Console().print(plain(line), soft_wrap=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(plain(heading), overflow="fold", no_wrap=index == 0)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200  # A file or a pipe has no edge to wrap at.
    console.print(table)


@contextmanager
def stdout_kept_clear() -> Iterator[None]:
    """Send whatever a user's agent or task prints, even from a child process, to standard error."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
