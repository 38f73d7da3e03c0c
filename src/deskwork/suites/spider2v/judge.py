"""Scoring a result with one of Spider2-V's metrics.

A result is an agent's work, so it is opened only in a sandbox. That is not the agent's sandbox,
which must never hold the gold, but a new one for each score.
"""

import json
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import deskwork.apps
from deskwork.core.errors import Fault
from deskwork.core.guest import limits
from deskwork.guest import Finished
from deskwork.provision.catalog import App, read_tree
from deskwork.provision.layout import layout_for
from deskwork.sandbox.layout import Layout
from deskwork.sandbox.sandbox import Sandbox
from deskwork.suites.spider2v.metrics import GOLD_IS_READ, catalog

METRICS = frozenset(catalog.METRICS)
SECONDS = 120
MEMORY_BYTES = 2 << 30
MAX_FILE_BYTES = 256 << 20

_LIBRARIES = Path(deskwork.apps.__file__).with_name("spider2v-metrics")
_FOLDER = "/opt/judge"


@dataclass(frozen=True)
class File:
    # It matters to DuckDB, whose views know their database by the file's name up to the first dot.
    name: str
    content: bytes


@dataclass(frozen=True)
class Score:
    value: float
    # What differed, for a person to read. Both are None when the value is 1.
    expected: str | None
    found: str | None


def install() -> None:
    """Install the metrics' libraries now, which `score` otherwise does on first use."""
    _layout()


def unsupported(func: str, options: Mapping[str, Any]) -> str | None:
    """Why this metric cannot be computed with these options, if it cannot."""
    return catalog.unsupported(func, options)


def score(func: str, result: object, expected: object, options: Mapping[str, Any]) -> Score:
    """Each of `result` and `expected` is None, a JSON value or a File.

    A result that is missing, unreadable or past a limit scores 0. Unreadable gold is a Fault.
    """
    if reason := unsupported(func, options):
        raise Fault("checker", reason)
    if expected is None:  # Some tasks take it from the guest, where the agent's work produces it.
        return Score(0, "a value to compare the result with", "none was produced")
    if isinstance(result, File) and len(result.content) > MAX_FILE_BYTES:
        limit = f"a file of at most {MAX_FILE_BYTES:,} bytes"
        return Score(0, limit, f"{result.name} has {len(result.content):,}")

    layout = _layout()
    request = {
        "func": func,
        "options": dict(options),
        "result": _hand_over(result, "result", layout),
        "expected": _hand_over(expected, "gold", layout),
    }
    try:
        with closing(Sandbox(layout)) as sandbox:
            ran = sandbox.run(
                [layout.python, "-EsBm", "metrics"],
                cwd=_FOLDER,
                stdin=json.dumps(request),
                seconds=SECONDS,
                limit=100_000,
            )
            limit_passed = sandbox.guest.call(limits.passed)
    except Fault as fault:
        raise Fault("checker", f"{func} could not run: {fault.message}", fault.log) from None
    return _outcome(func, ran, limit_passed)


def _layout() -> Layout:
    layout = layout_for([App.load(_LIBRARIES)])
    layout.python = f"/opt/{_LIBRARIES.name}/bin/python"
    layout.memory_bytes = MEMORY_BYTES
    layout.env["OPENBLAS_NUM_THREADS"] = "1"
    code = read_tree(Path(catalog.__file__).parent)
    layout.files |= {f"{_FOLDER}/metrics/{name}": content for name, content in code.items()}
    return layout


def _hand_over(value: object, side: str, layout: Layout) -> dict[str, object]:
    if not isinstance(value, File):
        return {"value": value}
    path = f"{_FOLDER}/{side}/{PurePosixPath(value.name).name}"
    layout.files[path] = value.content
    return {"path": path}


def _outcome(func: str, ran: Finished, limit_passed: str | None) -> Score:
    lines = ran.stdout.splitlines()
    if ran.status == 0:
        reply = json.loads(lines[-1])
        if "fault" in reply:
            raise Fault("checker", f"{func}: {reply['fault']}", ran.stderr)
        return Score(**reply)
    if ran.status is None:
        how = f"took over {SECONDS} s"
    elif limit_passed:
        how = f"took over {limit_passed}"
    else:
        how = f"ended with status {ran.status}"
    if GOLD_IS_READ in lines:
        return Score(0, "a readable result", f"reading it {how}")
    raise Fault("checker", f"{func}: reading the gold {how}", ran.stderr)
