import json
import re
import time
from functools import partial

from deskwork.apps import airflow
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, shell, write
from deskwork.core.task import Attempt, Mistake, Task

FILE = f"{airflow.DAGS}/feeds.py"
DAYS = {"Monday to Friday": ("1-5", "MON-FRI"), "Tuesday and Saturday": ("2,6", "sat,tue")}


class RescheduleAndThrottle(Task):
    """Tests a change that is half in the interface and half in code that many Dags share."""

    stage, interface, apps = "orchestration", "cli+gui", ("airflow",)

    def draw(self) -> None:
        self.dag = self.random.choice(list(airflow.FEEDS))
        self.pool, self.slots = f"{airflow.FEEDS[self.dag][0]}_api", self.random.randint(2, 6)
        self.hour, self.minute = self.random.randint(19, 23), self.random.randrange(5, 60, 5)
        self.days = self.random.choice(list(DAYS))
        self.cron, self.named_cron = (f"{self.minute} {self.hour} * * {d}" for d in DAYS[self.days])

    def prepare(self, desk: Desk) -> None:
        self.before = airflow.state(desk)
        airflow.start(desk, dag_processor=True)
        airflow.open_page(desk, "/dags", shows="contacts")

    def goal(self) -> str:
        return (
            f"The Airflow Dag {self.dag} overloads its source. Schedule it for {self.hour}:"
            f"{self.minute:02} UTC, {self.days} only, and have its task run in a new pool named "
            f"{self.pool} with {self.slots} slots. Its code is in ~/{FILE}. Change nothing else."
        )

    def steps(self) -> list[Step]:
        return [
            click('Click "Admin" in the sidebar.', Find("button", "Admin")),
            click('Choose "Pools".', Find(name="Pools")),
            click('Click the "Add Pool" button.', Find("button", "Add Pool")),
            write(
                'Type {} into the "Name" field.', self.pool, Find("textbox", re.compile("^Name"))
            ),
            write('Type {} into the "Slots" field.', str(self.slots), Find("spinbutton")),
            click('Click the "Save" button.', Find("button", "Save")),
            press("Press {} to open a terminal.", "ctrl+alt+t"),
            shell("Find the Dag's line with {}.", f"grep -n 'feed(' ~/{FILE}"),
            shell("Give it the new schedule and the pool with {}.", self.edit(self.cron)),
        ]

    def check(self, desk: Desk) -> list[Check]:
        deadline = time.monotonic() + airflow.RUN_SECONDS
        while (now := airflow.state(desk))["unread"] and time.monotonic() < deadline:
            time.sleep(1)
        was, dag = self.before["definition"][self.dag], now["definition"].get(self.dag, {})
        changing = (f"definition/{self.dag}", f"pool/{self.pool}", "file/feeds.py")
        return [
            Check(
                "it has the new schedule",
                self.fires_on_time(desk, **dag.get("timetable", {})),
                self.cron,
                str(dag.get("timetable")),
            ),
            Check.equal(
                "the pool has the right size",
                expected=self.slots,
                found=now["pool"].get(self.pool, {}).get("slots"),
            ),
            Check.equal(
                "its task is in the pool",
                expected={"copy_table": self.pool},
                found=dag.get("pools"),
            ),
            Check.equal("it keeps its tags", expected=was["tags"], found=dag.get("tags")),
            airflow.nothing_else_changed(self.before, now, *changing),
        ]

    def mistakes(self) -> list[Mistake]:
        shared = f"{self.edit(self.cron)} && sed -i 's/default_pool/{self.pool}/' ~/{FILE}"
        return [
            Mistake(
                "runs it every day",
                apply=partial(self.change, edit=self.edit(f"{self.minute} {self.hour} * * *")),
                caught_by="it has the new schedule",
            ),
            Mistake(
                "puts every feed in the pool",
                apply=partial(self.change, edit=shared),
                caught_by="nothing else was changed",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        edit = self.edit(self.named_cron)
        return [Attempt("names the days", apply=partial(self.change, edit=edit))]

    def edit(self, cron: str) -> str:
        settings = f'schedule="{cron}", pool="{self.pool}"'
        return f"""sed -i '/"{self.dag}"/s/schedule="[^"]*"/{settings}/' ~/{FILE}"""

    def change(self, desk: Desk, edit: str) -> None:
        desk.run(edit)
        pool = {"pool": self.pool, "slots": self.slots, "include_deferred": False}
        airflow.insert(desk, "slot_pool", [pool])

    def fires_on_time(
        self, desk: Desk, expression: str = "", timezone: str = "UTC", **_: object
    ) -> bool:
        lines = json.dumps([[self.cron, "UTC"], [expression, timezone]])
        ran = desk.run(airflow.script("firings"), stdin=lines, check=False)
        wanted, found = json.loads(ran.stdout) if ran.status == 0 else (True, False)
        return bool(wanted == found)
