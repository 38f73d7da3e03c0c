"""Airflow's web interface, on a retailer's Dags in ~/airflow/dags and their runs of March 2025."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from deskwork.apps.tables import Row, from_csv, same_rows
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check

PORT = 8080
DAGS, DATA = "airflow/dags", "airflow/data"
RUN_SECONDS = 90
NOTHING_ELSE = "nothing else was changed"
# The Dags of dags/feeds.py, with the systems that they are tagged with.
FEEDS = {
    "campaign_members": ("crm", "mailer"),
    "contacts": ("crm",),
    "email_bounces": ("mailer",),
    "order_lines": ("erp", "webshop"),
    "product_reviews": ("webshop",),
    "purchase_orders": ("erp",),
    "returns": ("helpdesk", "webshop"),
    "stock_levels": ("erp",),
    "support_cases": ("crm", "helpdesk"),
}
USERS = (
    "abeck", "bnguyen", "cadeyemi", "dmoreau", "ekowal", "fsilva", "gharris", "hnovak", "ipetrov",
    "jokafor", "klindt", "lrossi", "mtanaka", "nhaddad", "oferrer", "pberg", "rmehta", "swolf",
)  # fmt: skip
# What scripts/state.py prints: things by kind, such as "run" or "pool", and then by name.
State = Mapping[str, Mapping[str, Mapping[str, Any]]]

_PYTHON = ("/opt/airflow/bin/python", "-I", "-c")
_SCRIPTS = Path(__file__).parent / "scripts"


def start(
    desk: Desk, *, scheduler: bool = False, dag_processor: bool = False, lazy: bool = False
) -> None:
    """Serve the interface. Only the scheduler runs tasks, and only the processor sees edits."""
    commands = ["api-server" if scheduler else "api-server --apps core"]
    commands += ["scheduler --skip-serve-logs"] if scheduler else []
    commands += ["dag-processor"] if dag_processor else []
    source = "".join((_SCRIPTS / name).read_text() for name in ("watch.py", "serve.py"))
    desk.serve("airflow", [*_PYTHON, source, *commands], port=PORT, lazy=lazy)


def script(name: str, *arguments: str) -> list[str]:
    """The command that runs one of the scripts. It names Airflow's Python, among several."""
    source = (_SCRIPTS / f"{name}.py").read_text()
    return [*_PYTHON, source, *arguments]


def open_page(desk: Desk, path: str, shows: str) -> None:
    desk.open_page(f"http://localhost:{PORT}{path}", shows=shows)


def call(desk: Desk, method: str, path: str, body: object = None) -> Any:
    """Call the REST API. `path` follows /api/v2."""
    return desk.http(PORT, f"/api/v2{quote(path)}", body, method=method)


def insert(desk: Desk, table: str, rows: Sequence[Row]) -> None:
    """Write straight to the database. Unlike the API, this need not wait for the server."""
    columns, marks = ", ".join(rows[0]), ", ".join(f":{column}" for column in rows[0])
    _sql(desk, f"insert into {table} ({columns}) values ({marks})", rows)


def update(desk: Desk, table: str, where: Sequence[Row], **values: object) -> None:
    """Set columns in the rows that match any one of `where`."""
    settings = ", ".join(f"{column} = :{column}" for column in values)
    match = " and ".join(f"{column} = :{column}" for column in where[0])
    _sql(desk, f"update {table} set {settings} where {match}", [{**row, **values} for row in where])


def set_paused(desk: Desk, *dags: str, paused: bool = True) -> None:
    update(desk, "dag", [{"dag_id": dag} for dag in dags], is_paused=paused)


def trigger(desk: Desk, dag: str, conf: Mapping[str, object] | None = None) -> None:
    call(desk, "POST", f"/dags/{dag}/dagRuns", {"logical_date": None, "conf": conf or {}})


def date(day: int) -> str:
    return f"2025-03-{day:02}"


def run_id(day: int) -> str:
    return f"scheduled__{date(day)}T00:00:00+00:00"


def forget_sales(desk: Desk, *days: int) -> None:
    """Make it as if store_sales had never run for these days."""
    runs = [{"dag": "store_sales", "run": run_id(day)} for day in days]
    for table in ("dag_run", "log"):
        _sql(desk, f"delete from {table} where dag_id = :dag and run_id = :run", runs)
    logs = [f"airflow/logs/dag_id=store_sales/run_id={run_id(day)}" for day in days]
    desk.run(["rm", "-r", *logs, *(f"{DATA}/sales/{date(day)}.csv" for day in days)])


def state(desk: Desk, *, whole: bool = False) -> State:
    """`whole` adds the history, the data files and every setting, as `guard` needs them."""
    read: dict[str, Any] = json.loads(desk.run(script("state", "whole" if whole else "")).stdout)
    if "unreadable" in read:
        raise UnreadableError(read["unreadable"])
    return read


def state_after_runs(desk: Desk, *, whole: bool = False) -> State:
    """The state, once the scheduler has had time to finish the runs that the agent started."""
    deadline = time.monotonic() + RUN_SECONDS
    while True:
        now = state(desk, whole=whole)
        busy = {run["dag"] for run in now["run"].values() if run["state"] in ("queued", "running")}
        if all(now["dag"].get(dag, {}).get("paused") for dag in busy):
            return now
        if time.monotonic() > deadline:
            return now
        time.sleep(1)


def new_runs(before: State, now: State, dag: str) -> dict[str, Mapping[str, Any]]:
    runs = now["run"].items()
    return {name: run for name, run in runs if run["dag"] == dag and name not in before["run"]}


def nothing_else_changed(before: State, now: State, *but: str) -> Check:
    """`but` names what may differ, as in "pool/crm". "run/NAME" covers the run's tasks too."""
    changed = [
        f"{kind}/{name}"
        for kind, things in before.items()
        if kind != "unread"
        for name in sorted({*things, *now[kind]})
        if things.get(name) != now[kind].get(name)
        and f"{kind}/{name}" not in but
        and not (kind == "task" and f"run/{name.rpartition('/')[0]}" in but)
    ]
    return Check.equal(NOTHING_ELSE, expected=[], found=changed)


def guard(before: State, now: State, *but: str) -> Check:
    """Compare two whole states.

    `but` names what may differ and all that is below it, as "pool/crm" or "dag/contacts/paused".
    """
    spared = tuple(f"{allowed}/" for allowed in but)

    def rest(state: State, kind: str, name: str) -> dict[str, Any]:
        fields = state[kind].get(name, {}).items()
        return {key: v for key, v in fields if not f"{kind}/{name}/{key}/".startswith(spared)}

    changed = [
        f"{kind}/{name}"
        for kind, things in before.items()
        # A switch that is put back does no harm.
        if kind not in ("unread", "switching")
        for name in sorted({*things, *now[kind]})
        if rest(before, kind, name) != rest(now, kind, name)
    ]
    return Check.equal(NOTHING_ELSE, expected=[], found=changed, kind="guard")


def parts_of(*runs: str) -> list[str]:
    """For `guard`: all that belongs to each of these, named "DAG/RUN" or "DAG/RUN/TASK"."""
    kinds = ("run", "task", "execution", "arguments", "xcom", "note")
    return [f"{kind}/{run}" for run in runs for kind in kinds]


def executions(now: State, task: str) -> Mapping[str, int]:
    """The "starts" and "successes" of "DAG/RUN/TASK" on a worker, from a whole state."""
    return now["execution"].get(task, {"starts": 0, "successes": 0})


def succeeded(now: State, task: str) -> bool:
    """Whether a worker finished "DAG/RUN/TASK", and it and its run stand as successes."""
    shown = (now["task"].get(task, {}), now["run"].get(task.rpartition("/")[0], {}))
    stands = all(each.get("state") == "success" for each in shown)
    # The audit log may tell of an earlier run that had the same name.
    return stands and task in now["arguments"] and executions(now, task)["successes"] > 0


def written(desk: Desk, ran: bool, name: str, numbers: Sequence[str]) -> list[dict[str, Any]]:
    """A table in data/. It counts only if its task `ran`, since anyone can write the file."""
    if not ran:
        raise UnreadableError(f"no run that was asked for wrote {name}")
    return from_csv(desk.read_text(f"{DATA}/{name}"), numbers)


def returned(
    desk: Desk, now: State, tasks: Sequence[str], name: str, numbers: Sequence[str]
) -> list[dict[str, Any]]:
    """A table in data/, if one of these, each "DAG/RUN/TASK", succeeded and returned its text.

    A run can be given false input and its file corrected afterwards, but Airflow keeps the XCom.
    """
    done = [task for task in tasks if succeeded(now, task)]
    rows = written(desk, bool(done), name, numbers)
    for task in done:
        with suppress(TypeError, ValueError):
            text = json.loads(now["xcom"].get(f"{task}/return_value", {}).get("value", "null"))
            if isinstance(text, str) and _same(from_csv(text, numbers), rows):
                return rows
    raise UnreadableError(f"{name} is not what the run wrote")


def _same(expected: Sequence[Row], found: Sequence[Row]) -> bool:
    return same_rows("", expected=expected, found=found, strict=True).passed


def _sql(desk: Desk, statement: str, rows: Sequence[Row]) -> None:
    desk.run(script("sql", statement), stdin=json.dumps(rows))
