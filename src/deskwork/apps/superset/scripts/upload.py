"""Runs in the sandbox: send a file to Superset as its upload dialog does."""

import json
import sys
from pathlib import Path

import requests


def upload(url, path, form):
    with Path(path).open("rb") as file:
        response = requests.post(url, data=form, files={"file": file}, timeout=90)
    if not response.ok:
        sys.exit(response.text)
    return response.json()


json.dump(upload(**json.load(sys.stdin)), sys.stdout)
