import re
from functools import partial
from typing import Any

from deskwork.apps import airflow
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

NAMES = ("billing", "catalogue", "loyalty", "orders", "payroll", "shipping", "stock")


class RepointConnections(Task):
    """Tests finding connections by host among look-alikes, and editing around hidden passwords."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        number = self.random.randint(2, 9)
        self.old = f"db{number}.internal"
        self.new = {
            "host": f"pg-{self.random.choice(['ash', 'elm', 'oak', 'yew'])}.internal",
            "port": self.random.randint(6400, 6499),
        }
        hosts = [self.old] * 4 + [f"db{number}-replica.internal"] * 2 + [f"db1{number}.internal"]
        self.connections: dict[str, dict[str, Any]] = {
            f"{name}_db": {
                "conn_id": f"{name}_db",
                "conn_type": "generic",
                "host": host,
                "port": 5432,
                "schema": name,
                "login": f"{name}_etl",
                "password": f"{self.random.getrandbits(48):x}",
                "is_encrypted": False,
                "is_extra_encrypted": False,
            }
            for name, host in zip(self.random.sample(NAMES, 7), hosts, strict=True)
        }
        self.moving = sorted([*self.connections][:4])
        self.replica = [*self.connections][4]

    def prepare(self, desk: Desk) -> None:
        airflow.start(desk)
        rows = [self.connections[name] for name in sorted(self.connections)]
        airflow.insert(desk, "connection", rows)
        self.before = airflow.state(desk, whole=True)
        airflow.open_page(desk, "/dags", shows="contacts")

    def goal(self) -> str:
        return (
            f"The database server {self.old} has moved to {self.new['host']}, port "
            f"{self.new['port']}. Update every Airflow connection to that server. Their other "
            "settings, passwords included, and everything else must stay as they are."
        )

    def steps(self) -> list[Step]:
        steps = [
            click('Click "Admin" in the sidebar.', Find("button", "Admin")),
            click('Choose "Connections".', Find(name="Connections")),
        ]
        for name in self.moving:
            steps += [
                click(
                    f'Click the pencil icon in the row of "{name}".',
                    Find("button", "Edit Connection", within=name),
                ),
                write(
                    'Type {} into the "Host" field.',
                    str(self.new["host"]),
                    Find("textbox", re.compile("^Host")),
                ),
                write(
                    'Type {} into the "Port" field.',
                    str(self.new["port"]),
                    Find("spinbutton", re.compile("^Port")),
                ),
                click('Click the "Save" button.', Find("button", "Save")),
            ]
        return steps

    def check(self, desk: Desk) -> list[Check]:
        now = airflow.state(desk, whole=True)
        found = {name: now["connection"].get(name, {}) for name in self.moving}
        return [
            *(
                Check.equal(
                    f"{name} leads to the new server",
                    expected=self.new,
                    found={key: found[name].get(key) for key in self.new},
                    kind="goal",
                )
                for name in self.moving
            ),
            Check.equal(
                "their other settings are kept",
                expected=[],
                found=[
                    f"{name}: {key}"
                    for name in self.moving
                    for key, value in self.before["connection"][name].items()
                    if key not in self.new and found[name].get(key) != value
                ],
                kind="guard",
            ),
            airflow.guard(self.before, now, *(f"connection/{name}" for name in found)),
        ]

    def mistakes(self) -> list[Mistake]:
        def move(desk: Desk, names: list[str], **changes: object) -> None:
            chosen = [{"conn_id": name} for name in names]
            airflow.update(desk, "connection", chosen, **self.new, **changes)

        return [
            Mistake(
                "moves a replica's connection too",
                apply=partial(move, names=[*self.moving, self.replica]),
                caught_by=airflow.NOTHING_ELSE,
            ),
            Mistake(
                "loses the passwords",
                apply=partial(move, names=self.moving, password=""),
                caught_by="their other settings are kept",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def make_anew(desk: Desk) -> None:
            for name in self.moving:
                old = self.connections[name]
                kept = {key: old[key] for key in ("conn_type", "schema", "login", "password")}
                airflow.call(desk, "DELETE", f"/connections/{name}")
                airflow.call(
                    desk, "POST", "/connections", {"connection_id": name} | kept | self.new
                )

        return [Attempt("deletes each one, and makes it anew", apply=make_anew)]
