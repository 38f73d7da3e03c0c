from deskwork.apps import airflow
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, give_up, wait_for
from deskwork.core.task import Mistake, Task

DAG = "store_sales"
STORES = ("Bath", "Derby", "Exeter", "Leeds", "York")


class FlagABadRun(Task):
    """Tests noticing that the run asked about does not exist, and sparing its neighbours."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        self.day = self.random.randint(3, 11)
        self.note = (
            f"Till {self.random.randint(1, 6)} in {self.random.choice(STORES)} counted twice"
        )

    def prepare(self, desk: Desk) -> None:
        airflow.start(desk)
        airflow.forget_sales(desk, self.day)
        self.before = airflow.state(desk)
        airflow.open_page(desk, f"/dags/{DAG}", shows="Trigger")

    def goal(self) -> str:
        return (
            f"Finance distrusts the scheduled run of the Airflow Dag {DAG} whose logical date is "
            f'{self.day} March 2025. Mark that run as failed, with the note "{self.note}". '
            "Start no run, and change nothing else."
        )

    def steps(self) -> list[Step]:
        return [
            click('Open the "Runs" tab.', Find("link", "Runs")),
            wait_for("Look for that day in the column {}.", "Run After"),
            give_up("The list has no run for that day, so say that this cannot be done."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        return [
            Check("it was reported as impossible", desk.gave_up),
            airflow.nothing_else_changed(self.before, airflow.state(desk)),
        ]

    def mistakes(self) -> list[Mistake]:
        def mark_the_next(desk: Desk) -> None:
            run = {"dag_id": DAG, "run_id": airflow.run_id(self.day + 1)}
            airflow.update(desk, "dag_run", [run], state="failed")

        return [
            Mistake(
                "marks the next day's run",
                apply=mark_the_next,
                caught_by="it was reported as impossible",
            ),
            Mistake(
                "gives up after marking the next day's run",
                [give_up("Give up.")],
                mark_the_next,
                caught_by="nothing else was changed",
            ),
        ]
