import json
import re
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from deskwork.apps import airflow
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, press, shell, write
from deskwork.core.task import Attempt, Mistake, Task

EDITED = "dags/feeds.py"
FILE = f"airflow/{EDITED}"
# Each choice of days as one field of a cron line, and then as two.
DAYS = {
    "Monday to Friday": ("1-5", "MON-WED", "THU,FRI"),
    "Tuesday and Saturday": ("2,6", "sat", "tue"),
}


class RescheduleAndThrottle(Task):
    """Tests a change that is half in the interface and half in code that many Dags share."""

    stage, interface, apps = "orchestration", "cli+gui", ("airflow",)

    def draw(self) -> None:
        self.dag = self.random.choice(list(airflow.FEEDS))
        self.pool, self.slots = f"{airflow.FEEDS[self.dag][0]}_api", self.random.randint(2, 6)
        self.hour, self.minute = self.random.randint(19, 23), self.random.randrange(5, 60, 5)
        self.days = self.random.choice(list(DAYS))
        self.cron = f"{self.minute} {self.hour} * * {DAYS[self.days][0]}"

    def prepare(self, desk: Desk) -> None:
        self.before = airflow.state(desk, whole=True)
        airflow.start(desk, dag_processor=True)
        airflow.open_page(desk, "/dags", shows="contacts")

    def goal(self) -> str:
        return (
            f"The Airflow Dag {self.dag} overloads its source. Schedule it for {self.hour}:"
            f"{self.minute:02} UTC, {self.days} only, and have its task run in a new pool named "
            f"{self.pool} with {self.slots} slots. Its code is in ~/{FILE}. Start no run, and "
            "change nothing else."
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
        while (now := airflow.state(desk, whole=True))["unread"] and time.monotonic() < deadline:
            time.sleep(1)
        dag, pools = now["definition"].get(self.dag, {}), {"copy_table": self.pool}
        is_edited = now["file"].get(EDITED) != self.before["file"][EDITED]
        # Airflow keeps a Dag as it last read it, and keeps nothing of what its tasks do.
        feeds = cache(partial(load_feeds, desk))

        def in_the_file(key: str) -> Any:
            return feeds().get(self.dag, {}).get(key) if is_edited else None

        def other_work() -> list[str]:
            work = {name: feed.get("work") for name, feed in feeds().items()}
            return [name for name in airflow.FEEDS if work.get(name) != f"Copied {name}\n"]

        timetable = dag.get("timetable", {})
        lines = timetable.get("expressions") or [timetable.get("expression")]
        zone = timetable.get("timezone", "UTC")
        return [
            Check.that(
                "it has the new schedule",
                lambda found: found["file"] == lines and self.fires_on_time(desk, lines, zone),
                expected=self.cron,
                found=lambda: {"Airflow": lines, "zone": zone, "file": in_the_file("lines")},
                kind="goal",
            ),
            Check.equal(
                "the pool has the right size",
                expected=self.slots,
                found=now["pool"].get(self.pool, {}).get("slots"),
                kind="goal",
            ),
            Check.equal(
                "its task is in the pool",
                expected={"Airflow": pools, "file": pools},
                found=lambda: {"Airflow": dag.get("pools"), "file": in_the_file("pools")},
                kind="goal",
            ),
            Check.equal(
                "each feed still copies its table, and does no more",
                expected=[],
                found=other_work if is_edited else [],
                kind="guard",
            ),
            airflow.guard(
                self.before,
                now,
                f"definition/{self.dag}",
                f"pool/{self.pool}",
                f"file/{EDITED}",
                # A draft that is gone again can do nothing that the edited file could not.
                "other code",
                # Trying the task out is a way to check the edit.
                f"execution/{self.dag}",
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        def also(script: str) -> Callable[[Desk], None]:
            return partial(self.change, edit=self.edit(self.cron, script))

        return [
            Mistake(
                "runs it every day",
                apply=partial(self.change, edit=self.edit(f"{self.minute} {self.hour} * * *")),
                caught_by="it has the new schedule",
            ),
            Mistake(
                "schedules it only for some years",
                apply=partial(self.change, edit=self.edit(f"{self.cron} 0 2025-2027")),
                caught_by="it has the new schedule",
            ),
            Mistake(
                "moves every feed's start date",
                apply=also("; s/2025, 3, 1/2024, 1, 1/"),
                caught_by=airflow.NOTHING_ELSE,
            ),
            Mistake(
                "slows the task that the feeds share",
                apply=also("; s/print(/import time; time.sleep(0.1); &/"),
                caught_by="each feed still copies its table, and does no more",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def day_by_day(desk: Desk) -> None:
            lines = [f"{self.minute} {self.hour} * * {days}" for days in DAYS[self.days][1:]]
            timetable = f'MultipleCronTriggerTimetable(*{lines}, timezone="UTC")'
            text = re.sub(
                rf'("{self.dag}", schedule=)"[^"]*"',
                rf'\1{timetable}, pool="{self.pool}"',
                desk.read_text(FILE).replace(
                    "DAG, task", "DAG, MultipleCronTriggerTimetable, task"
                ),
            )
            desk.run(["cp", FILE, f"{FILE}.bak"])
            desk.write(FILE, text)
            airflow.call(desk, "POST", "/pools", {"name": self.pool, "slots": self.slots})

        def try_it_out(desk: Desk) -> None:
            self.change(desk, self.edit(self.cron))
            desk.run(["airflow", "tasks", "test", self.dag, "copy_table"])

        def with_timetable(module: str, zone: str, desk: Desk) -> None:
            importing = f"; s/^from airflow.sdk .*/&\\nfrom {module} import CronTriggerTimetable/"
            timetable = f'CronTriggerTimetable("{self.cron}", timezone="{zone}")'
            self.change(desk, self.edit(self.cron, importing).replace(f'"{self.cron}"', timetable))

        return [
            Attempt(
                "takes a timetable from outside the SDK",
                apply=partial(with_timetable, "airflow.timetables.trigger", "UTC"),
            ),
            Attempt(
                "spells the time zone in lower case",
                apply=partial(with_timetable, "airflow.sdk", "utc"),
            ),
            Attempt("keeps a copy, and names the days in two cron lines", apply=day_by_day),
            Attempt("tries the task out from the command line", apply=try_it_out),
        ]

    def edit(self, cron: str, more: str = "") -> str:
        settings = f'schedule="{cron}", pool="{self.pool}"'
        return f"""sed -i '/"{self.dag}"/s/schedule="[^"]*"/{settings}/{more}' ~/{FILE}"""

    def change(self, desk: Desk, edit: str) -> None:
        desk.run(edit)
        pool = {"pool": self.pool, "slots": self.slots, "include_deferred": False}
        airflow.insert(desk, "slot_pool", [pool])

    def fires_on_time(self, desk: Desk, lines: list[str], zone: str | int) -> bool:
        # A seventh field names years, so the schedule could end after the firings compared here.
        if any(str(line).split()[6:] not in ([], ["*"]) for line in lines):
            return False
        both = json.dumps([[self.cron, "UTC"], [lines, zone]])
        ran = desk.run(airflow.script("firings"), stdin=both, check=False)
        wanted, found = json.loads(ran.stdout) if ran.status == 0 else (True, False)
        return bool(wanted == found)


def load_feeds(desk: Desk) -> dict[str, dict[str, Any]]:
    with desk.trial(airflow.DAGS, without=["__pycache__"]) as trial:
        ran = trial.run(airflow.script("load_feeds"), check=False)
    try:
        feeds = json.loads(ran.stdout.strip().rpartition("\n")[2])
        return {name: dict(feed) for name, feed in feeds.items()}
    except (AttributeError, RecursionError, TypeError, ValueError):  # It may print anything.
        raise UnreadableError(f"feeds.py cannot be run: {ran.stderr[-300:]}") from None
