"""Notebook files: making them, and reading what was saved."""

import json
from collections.abc import Mapping, Sequence
from textwrap import dedent
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, field_validator

from deskwork.apps.jupyter import FOLDER
from deskwork.core.actions import explain
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError


class Cell(BaseModel):
    cell_type: Literal["code", "markdown", "raw"]
    source: str
    execution_count: int | None = None
    outputs: list[dict[str, Any]] = []

    @field_validator("source", mode="before")
    @classmethod
    def _joined(cls, source: object) -> object:
        # A kernel also runs a cell whose lines are all indented.
        return dedent(_text(source)).strip()

    @property
    def printed(self) -> str:
        """Its printed text and its result, as shown."""
        shown = [output.get("text") or output.get("data") for output in self.outputs]
        return "".join(_text(s.get("text/plain") if isinstance(s, dict) else s) for s in shown)

    @property
    def error(self) -> str:
        """What it raised, if anything."""
        errors = (output for output in self.outputs if output.get("output_type") == "error")
        return next((f"{error.get('ename')}: {error.get('evalue')}" for error in errors), "")

    @property
    def ran_cleanly(self) -> bool:
        return self.cell_type != "code" or (self.execution_count is not None and not self.error)


class _Notebook(BaseModel):
    cells: list[Cell]


class _WholeNotebook(_Notebook):
    nbformat: Literal[4]
    metadata: dict[str, Any]


def markdown(source: str) -> Cell:
    return Cell(cell_type="markdown", source=source)


def code(source: str, printed: str = "") -> Cell:
    """A code cell. With `printed`, it looks as if it had been run."""
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    return Cell(
        cell_type="code", source=source, outputs=outputs, execution_count=len(outputs) or None
    )


def write_notebook(desk: Desk, name: str, cells: Sequence[Cell]) -> None:
    only_in_code = {"execution_count", "outputs"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)"}},
        "cells": [
            {"id": f"cell-{number}", "metadata": {}}
            | cell.model_dump(exclude=set() if cell.cell_type == "code" else only_in_code)
            for number, cell in enumerate(cells)
        ],
    }
    desk.write(f"{FOLDER}/{name}", json.dumps(notebook, indent=1))


def read_notebook(desk: Desk, name: str) -> list[Cell]:
    """The saved cells, without empty ones: running the last cell adds one of those."""
    return [cell for cell in _cells(desk, name, _Notebook) if cell.source]


def saved_cells(desk: Desk, name: str) -> list[Cell]:
    """As `read_notebook`, but the file must be whole, and an empty cell with an output counts."""
    return [cell for cell in _cells(desk, name, _WholeNotebook) if cell.source or cell.outputs]


def run_notebook(desk: Desk, name: str, cells: Sequence[Cell]) -> None:
    """Save these cells under `name`, and run them with a real kernel, errors and all."""
    write_notebook(desk, name, cells)
    desk.run(["jupyter-execute", "--inplace", "--allow-errors", name], cwd=FOLDER)


def write_files(desk: Desk, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        desk.write(f"{FOLDER}/{name}", text)


def files_are_unchanged(desk: Desk, files: Mapping[str, str], kind: Kind | None = None) -> Check:
    def changed() -> list[str]:
        present = set(desk.files(FOLDER))
        return [
            name
            for name, text in files.items()
            if name not in present or desk.read(f"{FOLDER}/{name}") != text.encode()
        ]

    return Check.equal("the data is unchanged", expected=[], found=changed, kind=kind)


def _cells(desk: Desk, name: str, form: type[_Notebook]) -> list[Cell]:
    try:
        return form.model_validate_json(desk.read(f"{FOLDER}/{name}")).cells
    except ValidationError as error:
        raise UnreadableError(f"{name} is not a notebook: {explain(error)}") from None


def _text(lines: object) -> str:
    """The format allows a string, or a list of its lines."""
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")
