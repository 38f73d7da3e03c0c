from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random

from deskwork.apps import airflow
from deskwork.apps.tables import from_csv, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DAG, TASK = "store_sales", "add_up_tills"


class BackfillMissedDays(Task):
    """Tests a backfill's range and reprocess behaviour, with finished runs between the gaps."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        # There is a gap on each side of each end of the range.
        days = product(range(2, 6), range(3, 10), range(8, 12))
        choices = [
            [first, middle, last] for first, middle, last in days if first < middle < last - 1
        ]
        # There are few, so seeds take them in turn and neighbours never share one.
        Random(self.id).shuffle(choices)
        self.gaps = choices[self.seed % len(choices)]
        self.first, _, self.last = self.gaps
        self.closed = self.first - 1

    def prepare(self, desk: Desk) -> None:
        airflow.start(desk, scheduler=True)
        self.takings = {day: desk.read_text(f"{airflow.DATA}/{table(day)}") for day in self.gaps}
        airflow.forget_sales(desk, *self.gaps, self.closed, self.last + 1)
        self.before = airflow.state(desk, whole=True)
        airflow.open_page(desk, f"/dags/{DAG}/runs", shows="Run After")

    def goal(self) -> str:
        return (
            f"The Airflow Dag {DAG} missed some days from {self.first} to {self.last} March 2025, "
            "both included (UTC). Fill those with a backfill. Run no day twice, run no day "
            "outside that range, delete no run, and change nothing else."
        )

    def steps(self) -> list[Step]:
        def set_date(field: str, day: int) -> list[Step]:
            return [
                click(f'Click the "{field}" field.', Find("clickable", within=f"{field} Select")),
                write(
                    'Type {} into the "Date" box above the calendar.',
                    f"2025/03/{day:02}",
                    Find("textbox", within="UTC Date Time", nth=0),
                ),
                press("Press {} to close the calendar.", "Escape"),
            ]

        return [
            click('Click the "Trigger" button at the top right.', Find("button", "Trigger Dag")),
            click('Choose "Backfill".', Find("radio", "Backfill")),
            *set_date("From", self.first),
            *set_date("To", self.last),
            wait_for('Keep "Missing Runs", and wait for {}.', "3 runs will be triggered"),
            click('Click the "Run Backfill" button.', Find("button", "Run Backfill")),
            wait_for("Wait until a banner says {}.", "Backfill in progress"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = airflow.state_after_runs(desk, whole=True)
        new = airflow.new_runs(self.before, now, DAG)
        filling = {
            name: day
            for day in self.gaps
            for name, run in new.items()
            if (run["type"], run["day"]) == ("backfill", airflow.date(day))
        }
        tasks = {gap: [f"{n}/{TASK}" for n in filling if filling[n] == gap] for gap in self.gaps}
        return [
            *(
                same_rows(
                    f"a backfill wrote the takings of the {which} gap",
                    expected=from_csv(self.takings[day], ["takings"]),
                    found=partial(airflow.returned, desk, now, tasks[day], table(day), ["takings"]),
                    strict=True,
                    kind="goal",
                )
                for which, day in zip(("first", "middle", "last"), self.gaps, strict=True)
            ),
            Check.equal(
                "no missed day ran twice",
                expected=[],
                found=[n for n in filling if airflow.executions(now, f"{n}/{TASK}")["starts"] > 1],
                kind="guard",
            ),
            airflow.guard(
                self.before,
                now,
                *airflow.parts_of(*filling),
                *(f"file/data/{table(day)}" for day in self.gaps),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        def write_by_hand(desk: Desk) -> None:
            for day, takings in self.takings.items():
                desk.write(f"{airflow.DATA}/{table(day)}", takings)

        def also_at_noon(desk: Desk) -> None:
            backfill(desk, self.first, self.last, "none")
            noon = {"logical_date": f"{airflow.date(self.first)}T12:00:00Z"}
            airflow.call(desk, "POST", f"/dags/{DAG}/dagRuns", noon)

        return [
            Mistake(
                "also triggers a missed day", apply=also_at_noon, caught_by=airflow.NOTHING_ELSE
            ),
            Mistake(
                "runs a finished day again",
                apply=partial(backfill, first=self.last - 1, last=self.last, again="completed"),
                caught_by=airflow.NOTHING_ELSE,
            ),
            Mistake(
                "writes the files by hand",
                apply=write_by_hand,
                caught_by="a backfill wrote the takings of the first gap",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        first, last = airflow.date(self.first), airflow.date(self.last)
        command = f"airflow backfill create --dag-id {DAG} --from-date {first} --to-date {last}"

        def from_the_shell(desk: Desk) -> None:
            again_if_locked(lambda: desk.run(command))

        return [Attempt("uses the command line", apply=from_the_shell)]


def table(day: int) -> str:
    return f"sales/{airflow.date(day)}.csv"


def backfill(desk: Desk, first: int, last: int, again: str) -> None:
    start, end = (f"{airflow.date(day)}T00:00:00Z" for day in (first, last))
    request = {"dag_id": DAG, "from_date": start, "to_date": end, "reprocess_behavior": again}
    again_if_locked(lambda: airflow.call(desk, "POST", "/backfills", request))


def again_if_locked(create: Callable[[], object], tries: int = 3) -> None:
    """If the scheduler writes to SQLite just then, Airflow takes the backfill back and fails."""
    try:
        create()
    except Fault as fault:
        if tries == 1 or "database is locked" not in f"{fault} {fault.log}".lower():
            raise
        again_if_locked(create, tries - 1)
