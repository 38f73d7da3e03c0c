"""Dagster's web interface, on a project in ~/pipelines."""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError

PORT = 3000
PROJECT = "pipelines"
LOCATION = "pipelines"
REPOSITORY = {"repositoryLocationName": LOCATION, "repositoryName": "__repository__"}
RUN_SECONDS = 90

_HERE = Path(__file__).parent
_OPERATIONS = (_HERE / "operations.graphql").read_text()
_ENDED = ("SUCCESS", "FAILURE", "CANCELED")


def start(desk: Desk, project: str, values: Mapping[str, object], *, lazy: bool = False) -> None:
    """Serve `project/NAME.py`, with each `$key` in it replaced by that value."""
    source = (_HERE / "project" / f"{project}.py").read_text()
    desk.write(f"{PROJECT}/definitions.py", Template(source).substitute(values))
    place = {"relative_path": "definitions.py", "location_name": LOCATION}
    desk.write(f"{PROJECT}/workspace.yaml", json.dumps({"load_from": [{"python_file": place}]}))
    script = "".join(
        (_HERE / "scripts" / name).read_text() for name in ("watch.py", "webserver.py")
    )
    command = ["/opt/dagster/bin/python", "-P", "-c", script, "--port", str(PORT)]
    desk.serve("dagster", command, port=PORT, cwd=PROJECT, lazy=lazy)


def start_daemon(desk: Desk) -> None:
    """Start what runs sensors and backfills. It doubles the cost of a start."""
    script = (_HERE / "scripts" / "daemon.py").read_text()
    command = ["/opt/dagster/bin/python", "-P", "-c", script, "run"]
    # Once the server listens, or else both would set about making the same databases.
    desk.serve("dagster-daemon", command, cwd=PROJECT, with_server="dagster")


def open_page(desk: Desk, path: str, shows: str) -> None:
    desk.open_page(f"http://localhost:{PORT}{path}", shows=shows)


def call(desk: Desk, operation: str, **variables: object) -> Any:
    """Run one of the operations in operations.graphql, and return its `result`."""
    request = {"query": _OPERATIONS, "operationName": operation, "variables": variables}
    try:
        reply = desk.http(PORT, "/graphql", request)
    except Fault as fault:
        # It sends some answers with this status, such as that the project does not load.
        if answer := fault.message.partition('status 500: {"data":')[2]:
            raise UnreadableError(f"Dagster says: {answer[:300]}") from None
        raise
    if reply.get("errors"):
        raise Fault("application", f"Dagster refused {operation}", json.dumps(reply, indent=1))
    result = reply["data"]["result"]
    if isinstance(result, dict) and "message" in result:
        # The server is well, but what was asked about is gone, as when the project was broken.
        raise UnreadableError(f"Dagster says: {result['message'][:300]}")
    return result


def finished_runs(desk: Desk) -> list[dict[str, Any]]:
    """Every run, oldest first. A run that the agent launched is given time to end."""
    deadline = time.monotonic() + RUN_SECONDS
    while True:
        runs: list[dict[str, Any]] = call(desk, "Runs")["results"]
        if all(run["status"] in _ENDED for run in runs) or time.monotonic() > deadline:
            return runs[::-1]
        time.sleep(0.5)


def wait_until(settled: Callable[[], bool]) -> None:
    """Give the daemon time for what the agent set going. The checks say if it never happened."""
    deadline = time.monotonic() + RUN_SECONDS
    while not settled() and time.monotonic() < deadline:
        time.sleep(1)


def tags(run: Mapping[str, Any]) -> dict[str, str]:
    return {tag["key"]: tag["value"] for tag in run["tags"]}


def record(desk: Desk, asset: str, partitions: Sequence[str] = (), description: str = "") -> None:
    """Enter materializations in an asset's history, without a run."""
    event = {
        "eventType": "ASSET_MATERIALIZATION",
        "assetKey": {"path": [asset]},
        "partitionKeys": [*partitions] or None,
        "description": description,
    }
    call(desk, "Record", event=event)


def materialized_by(runs: Iterable[Mapping[str, Any]]) -> set[tuple[str, str | None]]:
    """Each asset and partition that these runs made."""
    events = [event for run in runs for event in run["assetMaterializations"]]
    return {(event["assetKey"]["path"][0], event["partition"]) for event in events}


def launch(
    desk: Desk,
    job: str,
    config: object = None,
    assets: list[str] | None = None,
    partition: str | None = None,
    tags: Mapping[str, str] | None = None,
) -> None:
    selector: dict[str, object] = {**REPOSITORY, "jobName": job}
    if assets:
        selector["assetSelection"] = [{"path": [asset]} for asset in assets]
    run: dict[str, object] = {"selector": selector, "runConfigData": config or {}}
    tags = {**(tags or {}), **({"dagster/partition": partition} if partition else {})}
    if tags:
        run["executionMetadata"] = {"tags": [{"key": k, "value": v} for k, v in tags.items()]}
    launched = call(desk, "Launch", run=run)
    if "run" not in launched:
        raise Fault("application", f"Dagster did not launch {job}: {launched['__typename']}")
