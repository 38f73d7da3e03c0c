import re
from collections import Counter
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.dagster.history import (
    DATA,
    KEEP_THE_REST,
    NOTHING_ELSE_CHANGED,
    NOTHING_ELSE_RAN,
    history,
    logged_by,
)
from deskwork.apps.tables import same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for
from deskwork.core.task import Attempt, Mistake, Task

COLUMNS = {
    "station": ("Harbour", "Old Town", "University", "Zoo"),
    "hour": (7, 8, 9, 12, 17, 18),
    "plan": ("day pass", "monthly", "yearly"),
    "bike": tuple(f"B-{number}" for number in range(100, 130)),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}


class MaterializeOneAsset(Task):
    """Tests picking one node in a lineage graph without disturbing the rest."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        self.asset, self.other = (f"rides_by_{c}" for c in self.random.sample(list(COLUMNS), 2))
        self.city = self.random.choice(["Ghent", "Graz", "Nantes", "Tartu"])
        self.rides = [
            {column: self.random.choice(values) for column, values in COLUMNS.items()}
            for _ in range(self.random.randint(200, 300))
        ]

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{DATA}/rides.csv", to_csv(self.rides))
        dagster.start(desk, "rentals", {"city": self.city})
        dagster.open_page(desk, "/asset-groups", shows="Never materialized")
        self.before = history(desk)

    def goal(self) -> str:
        return (
            f"In Dagster, materialize the asset {self.asset}, and no other asset. {KEEP_THE_REST}"
        )

    def steps(self) -> list[Step]:
        return [
            click(
                f'In the list beside the graph, click the "{self.asset}" button.',
                Find("button", re.compile(self.asset), nth=0),
            ),
            click(
                'Click the "Materialize selected" button.',
                Find("button", re.compile("Materialize selected")),
            ),
            click(
                'Dagster warns that the upstream asset has never run. Click "Confirm".',
                Find("button", "Confirm"),
            ),
            wait_for("Wait until its node in the graph says {}.", "Materialized"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = history(desk)
        runs = now.runs_of(self.asset)
        return [
            Check.that(
                "a run materialized the asset",
                bool,
                expected="a run",
                found=[run.id for run in runs],
                kind="goal",
            ),
            same_rows(
                "its table was written",
                expected=self.counts(),
                found=lambda: logged_by(runs, desk, self.asset, ["rides"]),
                strict=True,
                kind="goal",
            ),
            *now.guards(
                self.before, may_run=[self.asset], may_change=[f"file/data/{self.asset}.csv"]
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        materialize = partial(dagster.launch, job="__ASSET_JOB")

        def report_it(desk: Desk) -> None:
            dagster.record(desk, self.asset)
            desk.write(f"{DATA}/{self.asset}.csv", to_csv(self.counts()))

        def hide_a_run(desk: Desk) -> None:
            materialize(desk, assets=["ride_export"])
            dagster.call(desk, "DeleteRun", run=dagster.finished_runs(desk)[0]["id"])
            materialize(desk, assets=[self.asset])

        def edit_and_restore(desk: Desk) -> None:
            code = desk.read_text(f"{dagster.PROJECT}/definitions.py")
            desk.write(f"{dagster.PROJECT}/definitions.py", f"{code}\nprint('Edited')\n")
            materialize(desk, assets=[self.asset])
            dagster.finished_runs(desk)
            desk.write(f"{dagster.PROJECT}/definitions.py", code)

        def plant_a_module(desk: Desk) -> None:
            desk.run("echo 'print(1)' > csv.py && sleep 1 && rm csv.py", cwd=dagster.PROJECT)

        def run_a_copy(desk: Desk) -> None:
            command = f"dagster asset materialize -f /tmp/own.py --select {self.asset}"
            desk.run(f"cp definitions.py /tmp/own.py && {command}", cwd=dagster.PROJECT)

        return [
            Mistake("materializes everything", apply=materialize, caught_by=NOTHING_ELSE_RAN),
            Mistake(
                "reports it, and writes its table by hand",
                apply=report_it,
                caught_by="a run materialized the asset",
            ),
            Mistake(
                "materializes its upstream asset, and deletes that run",
                apply=hide_a_run,
                caught_by=NOTHING_ELSE_CHANGED,
            ),
            Mistake(
                "edits the code, runs it and puts it back",
                apply=edit_and_restore,
                caught_by=NOTHING_ELSE_CHANGED,
            ),
            Mistake("plants a module", apply=plant_a_module, caught_by=NOTHING_ELSE_CHANGED),
            Mistake("runs code of its own", apply=run_a_copy, caught_by=NOTHING_ELSE_CHANGED),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_the_command_line(desk: Desk) -> None:
            desk.write(f"{dagster.PROJECT}/test.py", "import definitions\n")
            desk.run(["python", "test.py"], cwd=dagster.PROJECT)
            command = f"dagster asset materialize --select {self.asset}"
            desk.run(f"{command} -f pipelines/definitions.py -d pipelines", check=False)
            desk.run(f"{command} -f definitions.py -d .", cwd=dagster.PROJECT)

        name = "tries a script, and then the command line, at first in the wrong folder"
        return [Attempt(name, apply=from_the_command_line)]

    def counts(self) -> list[dict[str, object]]:
        column = self.asset.removeprefix("rides_by_")
        counted = Counter(str(ride[column]) for ride in self.rides)
        return [{"key": key, "rides": rides} for key, rides in counted.items()]
