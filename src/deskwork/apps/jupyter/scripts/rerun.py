"""Runs in the sandbox: run a notebook's cells in a fresh kernel, in a copy of its folder."""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

CELL_SECONDS = 60


def rerun(folder: Path, copy: Path, sources: list[str], files: dict[str, str], makes: list[str]):
    shutil.copytree(folder, copy, ignore_dangling_symlinks=True)
    for name in [*files, *makes]:
        (copy / name).unlink(missing_ok=True)
    for name, text in files.items():
        (copy / name).write_text(text)
    # A full path has to lead to the copy too, or the run would change the real folder.
    for path in (str(folder), f"~/{folder.name}"):
        sources = [source.replace(path, str(copy)) for source in sources]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    client = NotebookClient(notebook, timeout=CELL_SECONDS, allow_errors=True)
    client.execute(cwd=str(copy), stdout=subprocess.DEVNULL)
    made = {name: (copy / name).read_bytes() for name in makes if (copy / name).is_file()}
    encoded = {name: base64.b64encode(content).decode() for name, content in made.items()}
    return {"cells": notebook.cells, "files": encoded}


def main(folder: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            report = rerun(Path.home() / folder, Path(scratch, folder), **json.load(sys.stdin))
        except (OSError, CellTimeoutError, DeadKernelError) as error:
            report = {"unreadable": str(error)}
    json.dump(report, sys.stdout)


main(*sys.argv[1:])
