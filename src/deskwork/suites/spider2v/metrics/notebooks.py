"""Metrics of Jupyter notebooks."""

from pathlib import Path
from typing import Any

from .texts import read_json
from .verdict import PASSED, Check, Verdict, differs, equal, numbered

_PIP_SAYS = ("Requirement already satisfied:", "Successfully installed")


def compare_notebook_cells(gold: Path) -> Check:
    def read(file: Path) -> dict[str, Any]:
        cells = [{"type": c["cell_type"], "source": _text(c["source"])} for c in _cells(file)]
        return {"number of cells": len(cells), **numbered("cell", cells)}

    wanted = read(gold)
    return lambda result: equal(result.name, wanted, read(result))


def compare_notebook_outputs(gold: Path) -> Check:
    def read(file: Path, dropped: tuple[str, ...]) -> dict[str, Any]:
        cells = [
            {"type": cell["cell_type"], **numbered("output", _outputs(cell, dropped))}
            for cell in _cells(file)
        ]
        return {"number of cells": len(cells), **numbered("cell", cells)}

    wanted = read(gold, ())
    return lambda result: equal(result.name, wanted, read(result, _PIP_SAYS))


def compare_ipynb_files(gold: Path) -> Check:
    wanted = read_json(gold).items()

    def check(result: Path) -> Verdict:
        # As upstream, this stops at the shorter object, so `{}` passes.
        for (key, value), (got_key, got) in zip(wanted, read_json(result).items(), strict=False):
            if key != got_key:
                return differs(f"the next key of {result.name}", key, got_key)
            if key != "metadata" and value != got:
                return equal(f"{result.name}, {key}", value, got)
        return PASSED

    return check


def is_jupyter_cell_executed(rules: dict[str, list[int]]) -> Check:
    return _code_cells_are(rules["expected"], executed=False)


def are_jupyter_outputs_cleared(rules: dict[str, list[int]]) -> Check:
    """As upstream, this looks at execution counts and not at outputs."""
    return _code_cells_are(rules["expected"], executed=True)


def _code_cells_are(wanted: list[int], *, executed: bool) -> Check:
    def check(result: Path) -> Verdict:
        got = [
            index
            for index, cell in enumerate(_cells(result))
            if cell["cell_type"] == "code" and (cell.get("execution_count") is not None) == executed
        ]
        what = f"the list of cells {'with' if executed else 'without'} an execution count"
        return PASSED if got == wanted else differs(what, wanted, got)

    return check


def _cells(file: Path) -> list[dict[str, Any]]:
    cells = read_json(file)["cells"]
    if not isinstance(cells, list):
        raise ValueError(f"{file.name} has no list of cells")
    return cells


def _outputs(cell: dict[str, Any], dropped: tuple[str, ...]) -> list[dict[str, str]]:
    kept = []
    for output in cell["outputs"] if cell["cell_type"] == "code" else ():
        if output["output_type"] == "stream":
            text = _text(output["text"])
            if output["name"] == "stdout" and not any(words in text for words in dropped):
                kept.append({"stdout": text})
        elif "text/plain" in output.get("data", ()):
            kept.append({"text/plain": _text(output["data"]["text/plain"])})
    return kept


def _text(stored: str | list[str]) -> str:
    """A notebook may store any text as a list of lines."""
    return "".join(stored)
