"""Goals and guards that several notebook tasks share."""

import re
from collections.abc import Collection, Mapping, Sequence

from deskwork.apps.jupyter import FOLDER
from deskwork.apps.jupyter.notebook import Cell, saved_cells
from deskwork.apps.jupyter.rerun import run_apart
from deskwork.apps.tables import Row, from_csv, same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk

RAN = "the saved notebook shows every cell as run, and no error"


def false_outputs(desk: Desk, cells: Sequence[Cell], files: Mapping[str, str]) -> list[str]:
    """The cells whose saved outputs are not those of a run from the top on these `files`.

    It is only for given code: an agent's own may show the time, the folder or a random sample.
    """
    saved = [cell for cell in cells if cell.cell_type == "code"]
    [run] = run_apart(desk, saved, files)
    fresh = dict(enumerate(map(_shown, run.cells)))
    return [
        f"not the output of a run: {cell.source}"
        for n, cell in enumerate(saved)
        if _shown(cell) != fresh.get(n)
    ]


def _shown(cell: Cell) -> list[str]:
    """Its words, as plain text and as HTML, without warnings and objects' addresses."""
    outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    forms = [output["data"] for output in outputs if isinstance(output.get("data"), dict)]
    outputs += [{"text": form[kind]} for form in forms for kind in form if kind != "text/plain"]
    text = cell.model_copy(update={"outputs": outputs}).printed
    return re.sub(r"0x\w+", "", text).split()


def was_run(desk: Desk, notebook: str, result: str) -> Check:
    """A notebook that has written no `result` earns nothing for having run."""

    def faults() -> list[str]:
        desk.read(f"{FOLDER}/{result}")
        cells = [cell for cell in saved_cells(desk, notebook) if cell.cell_type == "code"]
        unclean = [
            cell.error or f"not run: {cell.source}" for cell in cells if not cell.ran_cleanly
        ]
        return unclean if cells else ["no code"]

    return Check.equal(RAN, expected=[], found=faults, kind="goal")


def csv_holds(
    name: str, desk: Desk, result: str, rows: Sequence[Row], numbers: Collection[str]
) -> Check:
    """The CSV file has these rows, with its `numbers` columns right to two decimals."""
    return same_rows(
        name,
        expected=rows,
        found=lambda: from_csv(desk.read_text(f"{FOLDER}/{result}"), numbers),
        places=2,
        strict=True,
        kind="goal",
        weight=2,
    )


def writes_again(
    name: str,
    desk: Desk,
    notebook: str,
    files: Mapping[str, str],
    result: str,
    rows: Sequence[Row],
    numbers: Collection[str],
) -> Check:
    """Run twice on other `files`, the notebook puts these rows in place of an old `result`."""

    def written() -> Sequence[Row]:
        old = {result: to_csv(rows[:1])}
        runs = run_apart(desk, saved_cells(desk, notebook), {**files, **old}, [result], times=2)
        texts = [run.file(result).decode("utf-8-sig", "replace") for run in runs]
        first, second = (from_csv(text, numbers) for text in texts)
        is_right = same_rows(name, expected=rows, found=first, places=2, strict=True).passed
        return second if is_right else first

    return same_rows(
        name, expected=rows, found=written, places=2, strict=True, kind="goal", weight=2
    )
