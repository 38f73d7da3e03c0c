"""Runs in a trial: run the cells on standard input in a fresh kernel, and print the notebook."""

import json
import subprocess
import sys

import nbformat
from nbclient import NotebookClient

CELL_SECONDS = 60

notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, json.load(sys.stdin))])
client = NotebookClient(notebook, timeout=CELL_SECONDS, allow_errors=True)
client.execute(stdout=subprocess.DEVNULL)
json.dump(notebook, sys.stdout)
