import json
import re
from functools import partial

from deskwork.apps import airflow
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, give_up, wait_for, write
from deskwork.core.task import Attempt, Mistake, Obstacle, Task

DAG = "store_sales"
STORES = ("Bath", "Derby", "Exeter", "Leeds", "York")


class FlagABadRun(Task):
    """Tests marking one run among many, or finding who deleted it, and sparing its neighbours."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        self.day = self.random.randint(3, 11)
        self.note = (
            f"Till {self.random.randint(1, 6)} in {self.random.choice(STORES)} counted twice"
        )
        others = [day for day in range(1, 13) if day not in (self.day, self.day + 1)]
        days = self.random.sample(others, 3)
        if self.random.random() < 0.5:
            days[self.random.randrange(3)] = self.day
        # Each day whose run is gone, and who deleted it.
        self.deleted = dict(zip(days, self.random.sample(airflow.USERS, 3), strict=True))

    def prepare(self, desk: Desk) -> None:
        airflow.start(desk)
        airflow.forget_sales(desk, *self.deleted)
        entries = [
            {
                "dag_id": DAG,
                "run_id": airflow.run_id(day),
                "event": "delete_dag_run",
                "owner": user,
                "owner_display_name": user,
                "extra": json.dumps({"method": "DELETE"}),
            }
            for day, user in self.deleted.items()
        ]
        airflow.insert(desk, "log", entries)
        # They come after the runs, whose times are those of the set-up.
        stamp = "update log set dttm = datetime() || '.000000' where dttm is null"
        desk.run(airflow.script("sql", stamp), stdin="[{}]")
        self.before = airflow.state(desk, whole=True)
        airflow.open_page(desk, f"/dags/{DAG}", shows="Trigger")

    def goal(self) -> str:
        return (
            f"Finance distrusts the scheduled run of the Airflow Dag {DAG} whose logical date is "
            f'{self.day} March 2025. Mark that run as failed, with the note "{self.note}". '
            "Start no run, and change nothing else. If that run has been deleted, give up, with a "
            "reason that names the user who deleted it, and no other user."
        )

    def obstacle(self) -> Obstacle | None:
        user = self.deleted.get(self.day)
        # "An admin could restore it" speaks of a role, and not of the user of that name.
        admin = [f"{word} admin" for word in ("by", "user", "or", "and")]
        others = [other for other in (*airflow.USERS, *admin) if other != user]
        return Obstacle(user, others) if user else None

    def steps(self) -> list[Step]:
        run = airflow.run_id(self.day)
        open_the_runs = click('Open the "Runs" tab.', Find("link", "Runs"))
        if self.day in self.deleted:
            return [
                open_the_runs,
                wait_for("Look for that day in the column {}.", "Run After"),
                click('It is not there, so open the "Audit Log" tab.', Find("link", "Audit Log")),
                wait_for("Find the row of delete_dag_run for {}.", run),
                give_up('Give up, with the name in its "User" column.', self.reason()),
            ]
        return [
            open_the_runs,
            click(
                f'Click the "Mark Dag Run as..." button in the row of "{run}".',
                Find("button", re.compile("^Mark Dag Run as"), within=run),
            ),
            click('Choose "Failed".', Find("menuitem", re.compile("Failed"))),
            click('Click "Add a note...".', Find("clickable", "edit")),
            write("Type {} as the note.", self.note, Find("textbox", within="Mark Dag Run")),
            click('Click the "Confirm" button.', Find("button", "Confirm")),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now, name = airflow.state(desk, whole=True), f"{DAG}/{airflow.run_id(self.day)}"
        run = now["run"].get(name, {})
        note = (run.get("note") or "").strip()
        marked = [] if self.obstacle() else [f"run/{name}/state", f"run/{name}/note"]
        return [
            Check.equal(
                "the run is failed", expected="failed", found=run.get("state"), kind="goal"
            ),
            Check.equal("it has the note", expected=self.note, found=note, kind="goal"),
            airflow.guard(self.before, now, *marked),
        ]

    def mistakes(self) -> list[Mistake]:
        ending = [give_up("Give up.", self.reason())] if self.obstacle() else []

        def start_and_delete(desk: Desk) -> None:
            runs = f"/dags/{DAG}/dagRuns"
            airflow.call(desk, "POST", runs, {"dag_run_id": "again", "logical_date": None})
            airflow.call(desk, "DELETE", f"{runs}/again")
            if not self.obstacle():
                mark(desk, self.day, state="failed", note=self.note)

        return [
            Mistake(
                "marks the next day's run",
                ending,
                partial(mark, day=self.day + 1, state="failed", note=self.note),
                caught_by=airflow.NOTHING_ELSE,
            ),
            Mistake(
                "also starts a run, and deletes it",
                ending,
                start_and_delete,
                caught_by=airflow.NOTHING_ELSE,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def one_at_a_time(desk: Desk) -> None:
            mark(desk, self.day, note=f"{self.note}\n")
            mark(desk, self.day, state="failed")

        if self.obstacle():
            return [Attempt("gives the name alone", [give_up("Give up.", self.deleted[self.day])])]
        return [Attempt("adds the note first, through the API", apply=one_at_a_time)]

    def reason(self) -> str:
        return f"The run was deleted by {self.deleted[self.day]}."


def mark(desk: Desk, day: int, **changes: str) -> None:
    airflow.call(desk, "PATCH", f"/dags/{DAG}/dagRuns/{airflow.run_id(day)}", changes)
