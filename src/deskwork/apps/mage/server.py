"""Laying out a project in Mage, serving it, and opening it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from deskwork.apps import postgres
from deskwork.apps.mage.records import Pipeline, Run, Trigger
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault

PORT = 6789
URL = f"http://localhost:{PORT}"
PROJECT = "etl"
# Where Mage's SQL blocks keep their tables, unless they are told otherwise.
STAGING = "staging"

_A_RUN_FAILED = 3


def program(name: str) -> list[str]:
    return ["/opt/mage/bin/python", "-P", f"/opt/mage-desk/{name}.py"]


def order(triggers: Sequence[Trigger], runs: Sequence[Run]) -> str:
    """What run.py reads."""
    return json.dumps({"triggers": [*map(asdict, triggers)], "runs": [*map(asdict, runs)]})


def write(desk: Desk, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        desk.write(f"{PROJECT}/{path}", text)


def start(
    desk: Desk,
    tables: str,
    files: Mapping[str, str],
    pipelines: Sequence[Pipeline] = (),
    triggers: Sequence[Trigger] = (),
    runs: Sequence[Run] = (),
) -> None:
    """Make the warehouse with the SQL in `tables`, write the project, and have its past run."""
    # So a check can tell whether a run wrote a row.
    desk.run('echo "track_commit_timestamp = on" >> "$PGDATA/postgresql.conf"')
    postgres.start(desk)
    postgres.sql(desk, f"create schema {STAGING}; {tables}")
    write(desk, files)
    for pipeline in pipelines:
        write(desk, pipeline.files())
    if triggers:
        ran = desk.run(program("run"), stdin=order(triggers, runs), check=False, timeout=300)
        if ran.status not in (0, _A_RUN_FAILED):
            raise Fault("application", "Mage's past runs could not be made", ran.stderr)
    desk.serve("mage", program("serve"), port=PORT)


def open_page(desk: Desk, path: str, *, shows: str) -> None:
    desk.open_page(URL + path, shows=shows)
