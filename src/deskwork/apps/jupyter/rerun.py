"""Running a saved notebook again, to tell what its code does and not just what it left."""

import json
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from deskwork.apps.jupyter import FOLDER
from deskwork.apps.jupyter.notebook import Cell, code, write_files
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

_PYTHON = "/opt/jupyter/bin/python"
_SCRIPTS = Path(__file__).parent / "scripts"
_NOTES = "saved_figures.json"
_SECONDS = 180


class Rerun(BaseModel):
    cells: list[Cell] = []
    files: dict[str, bytes] = {}

    def require_no_error(self) -> "Rerun":
        if errors := [cell.error for cell in self.cells if cell.error]:
            raise UnreadableError(f"run again, the notebook fails with {errors[0]}")
        return self

    def file(self, name: str) -> bytes:
        if name not in self.files:
            raise UnreadableError(f"run again, the notebook does not write {name}")
        return self.files[name]


class BarChart(BaseModel):
    titles: list[str] = []
    # Labels and lengths, from left to right or from top to bottom.
    bars: list[tuple[str, float]] = []
    # The words that are written on or by each of them.
    captions: list[str] = []


class Drawing(BaseModel):
    picture: bytes
    # What the kernel says that it drew, and where.
    notes: dict[str, Any]


def run_apart(
    desk: Desk,
    cells: Sequence[Cell],
    files: Mapping[str, str],
    makes: Sequence[str] = (),
    *,
    times: int = 1,
    alone: bool = False,
) -> list[Rerun]:
    """Run the code in fresh kernels, in a trial of the folder with these `files`, less `makes`.

    Each run finds what the one before it left. An error in a cell makes the result unreadable.
    With `alone`, the folder holds only the `files`, so no module beside the code can do its job.
    """
    with _copy(desk, [] if alone else [FOLDER], files, makes) as trial:
        return [_run(trial, cells, makes).require_no_error() for _ in range(times)]


def rerun(
    desk: Desk, cells: Sequence[Cell], files: Mapping[str, str], makes: Sequence[str] = ()
) -> Rerun:
    """Run the code once, errors and all. It has the servers, and copies of all in the home."""
    with _copy(desk, desk.run(["ls"]).stdout.splitlines(), files, makes, network=True) as trial:
        return _run(trial, cells, makes)


def draw_apart(
    desk: Desk, cells: Sequence[Cell], files: Mapping[str, str], picture: str
) -> Drawing:
    """The picture that the code saves with Matplotlib, when it is run as by `run_apart`."""
    [run] = run_apart(desk, _recorded(cells), files, [picture, _NOTES])
    return Drawing(picture=run.file(picture), notes=_notes(run, picture))


def seen_in(desk: Desk, picture: bytes, notes: Mapping[str, Any]) -> BarChart:
    """Those of the noted titles, labels and bars that a PNG file's own pixels show."""
    if not notes:
        raise UnreadableError("the notebook saves no figure with Matplotlib")
    given = json.dumps({"picture": b64encode(picture).decode(), "notes": notes})
    report = json.loads(desk.run(_script("see_bars"), stdin=given).stdout)
    if "unreadable" in report:
        raise UnreadableError(f"the picture cannot be read: {report['unreadable']}")
    with _reading("the picture's bars"):
        return BarChart.model_validate(report)


def redraw(desk: Desk, cells: Sequence[Cell], picture: str) -> tuple[bytes | None, BarChart]:
    """The picture that the code saves, and its bars by the kernel's own word. See `seen_in`."""
    run = rerun(desk, _recorded(cells), {}, [picture, _NOTES])
    notes = _notes(run, picture) if picture in run.files else {}
    with _reading(f"the bars of {picture}"):
        bars = [((b["label"] or {}).get("text", ""), b["length"]) for b in notes.get("bars", [])]
        titles = [title["text"] for title in notes.get("titles", [])]
        return run.files.get(picture), BarChart(titles=titles, bars=bars)


@contextmanager
def _copy(
    desk: Desk,
    paths: Sequence[str],
    files: Mapping[str, str],
    makes: Sequence[str],
    network: bool = False,
) -> Iterator[Desk]:
    without = [f"{FOLDER}/{name}" for name in (*files, *makes)]
    with desk.trial(*paths, without=without, network=network) as trial:
        write_files(trial, files)
        yield trial


def _run(trial: Desk, cells: Sequence[Cell], makes: Sequence[str]) -> Rerun:
    sources = json.dumps([cell.source for cell in cells if cell.cell_type == "code"])
    ran = trial.run(_script("rerun"), cwd=FOLDER, stdin=sources, check=False, timeout=_SECONDS)
    if ran.status:
        raise UnreadableError(f"the notebook cannot be run again: {ran.stderr.strip()[-300:]}")
    with _reading("the notebook's outputs"):
        run = Rerun(cells=json.loads(ran.stdout)["cells"])
    for name in makes:
        with suppress(UnreadableError):
            run.files[name] = trial.read(f"{FOLDER}/{name}")
    return run


def _recorded(cells: Sequence[Cell]) -> list[Cell]:
    return [code((_SCRIPTS / "record_bars.py").read_text()), *cells]


def _notes(run: Rerun, picture: str) -> dict[str, Any]:
    """Those of the last figure saved under that name, or else of the last of all."""
    with _reading("the saved figures"):
        figures = TypeAdapter(list[dict[str, Any]]).validate_json(run.files.get(_NOTES, "[]"))
    named = [figure for figure in figures if figure.get("file") == Path(picture).name]
    return (named or figures or [{}])[-1]


@contextmanager
def _reading(what: str) -> Iterator[None]:
    """The agent's code can have put anything there."""
    try:
        yield
    except (ValidationError, ValueError, LookupError, TypeError, AttributeError):
        raise UnreadableError(f"{what} cannot be read") from None


def _script(name: str) -> list[str]:
    return [_PYTHON, "-I", "-c", (_SCRIPTS / f"{name}.py").read_text()]
