from functools import partial

from deskwork.apps import airflow
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Mistake, Task

DAG = "store_sales"


class BackfillMissedDays(Task):
    """Tests a backfill's range and reprocess behaviour, with finished runs between the gaps."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        self.first, self.last = self.random.randint(2, 5), self.random.randint(8, 12)
        # One gap is on the last day, which a range that ends too early would lose.
        self.gaps = [self.random.randint(self.first, self.last - 2), self.last]
        self.closed = self.random.randint(1, self.first - 1)

    def prepare(self, desk: Desk) -> None:
        airflow.start(desk, scheduler=True)
        airflow.forget_sales(desk, *self.gaps, self.closed)
        self.before = airflow.state(desk)
        airflow.open_page(desk, f"/dags/{DAG}/runs", shows="Run After")

    def goal(self) -> str:
        return (
            f"The Airflow Dag {DAG} missed some days from {self.first} to {self.last} March 2025, "
            "both included (UTC). Backfill those. Run no day again that has run, run no day "
            "outside that range, and change nothing else."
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
            wait_for('Keep "Missing Runs", and wait for {}.', "2 runs will be triggered"),
            click('Click the "Run Backfill" button.', Find("button", "Run Backfill")),
            wait_for("Wait until a banner says {}.", "Backfill in progress"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = airflow.state_after_runs(desk)
        days = [airflow.date(day) for day in self.gaps]
        runs = airflow.new_runs(self.before, now, DAG)
        filling = {name: run for name, run in runs.items() if run["day"] in days}
        written = desk.files(f"{airflow.DATA}/sales")
        return [
            Check.equal(
                "the missed days were backfilled",
                expected=[(day, "backfill", "success") for day in days],
                found=sorted((run["day"], run["type"], run["state"]) for run in filling.values()),
            ),
            Check("their takings were written", all(f"{day}.csv" in written for day in days)),
            airflow.nothing_else_changed(self.before, now, *(f"run/{name}" for name in filling)),
        ]

    def mistakes(self) -> list[Mistake]:
        first, last = (f"{airflow.date(day)}T00:00:00Z" for day in (self.last - 1, self.last))
        again = {
            "dag_id": DAG,
            "from_date": first,
            "to_date": last,
            "reprocess_behavior": "completed",
        }

        def write_by_hand(desk: Desk) -> None:
            for day in self.gaps:
                desk.write(f"{airflow.DATA}/sales/{airflow.date(day)}.csv", "store,takings\n")

        return [
            Mistake(
                "runs a finished day again",
                apply=partial(airflow.call, method="POST", path="/backfills", body=again),
                caught_by="nothing else was changed",
            ),
            Mistake(
                "writes the files by hand",
                apply=write_by_hand,
                caught_by="the missed days were backfilled",
            ),
        ]
