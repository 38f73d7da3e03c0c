import re
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.dagster.history import (
    DATA,
    KEEP_THE_REST,
    NOTHING_ELSE_CHANGED,
    NOTHING_ELSE_RAN,
    history,
    logged,
)
from deskwork.apps.tables import to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

TOWNS = ("aalst", "brugge", "dinant", "genk", "hasselt", "leuven", "mons", "namur")
ASSETS = ("attended_visits", "clinic_fees")


class AddAPartition(Task):
    """Tests adding a key to dynamic partitions, and running two assets for that key alone."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        towns = self.random.sample(TOWNS, 4)
        self.new, *self.old = (f"{town}-{self.random.randint(10, 99)}" for town in towns)
        self.bookings = {
            clinic: [
                {"attended": self.random.choice(["yes", "yes", "no"]), "fee": fee}
                for fee in self.random.choices([25, 40, 65], k=40)
            ]
            for clinic in (self.new, *self.old)
        }

    def prepare(self, desk: Desk) -> None:
        for clinic, rows in self.bookings.items():
            desk.write(f"{DATA}/bookings/{clinic}.csv", to_csv(rows))
        dagster.start(desk, "clinics", {})
        for clinic in self.old:
            add(desk, clinic)
        for asset in ASSETS:
            dagster.record(desk, asset, self.old)
        dagster.open_page(desk, "/locations/pipelines/asset-groups/clinics", shows="clinic_fees")
        self.before = history(desk)

    def goal(self) -> str:
        return (
            f"A clinic has opened, with the key {self.new}. In Dagster, make it a partition, and "
            "run both attended_visits and clinic_fees for it. The other clinics are billed "
            "already: do not run them again, and leave their partitions as they are. "
            f"{KEEP_THE_REST}"
        )

    def steps(self) -> list[Step]:
        return [
            click(
                'Click the "Materialize all" button.', Find("button", re.compile("Materialize all"))
            ),
            click('Click "Add a partition".', Find("button", re.compile("Add a partition"))),
            write('Type {} into the "Partition name" field.', self.new, Find("textbox", "name")),
            click('Click the "Save" button.', Find("button", "Save")),
            click('Click the "Launch 1 run" button.', Find("button", "Launch 1 run")),
            wait_for("Wait until an asset in the graph says {}.", "100% filled"),
        ]

    def fees(self) -> list[int]:
        return [int(str(b["fee"])) for b in self.bookings[self.new] if b["attended"] == "yes"]

    def check(self, desk: Desk) -> list[Check]:
        now = history(desk)
        partition = f"partition/{self.new}"
        # The bookings can be changed for a run and put back, so its log says what it read.
        lines = (f"Visits with the fees {self.fees()}", f"Billed {sum(self.fees())}")
        runs = {
            asset: [run for run in now.runs_of(asset) if line in logged(desk, run)]
            for asset, line in zip(ASSETS, lines, strict=True)
        }
        return [
            Check.that(
                "the new clinic is a partition",
                lambda names: partition in names,
                expected=partition,
                found=[name for name in now.things if name.startswith("partition/")],
                kind="goal",
            ),
            *(
                Check.that(
                    f"{asset} ran for the new clinic",
                    lambda keys: self.new in keys,
                    expected=self.new,
                    found=[run.partition for run in runs[asset]],
                    kind="goal",
                )
                for asset in ASSETS
            ),
            *now.guards(
                self.before,
                may_run=[f"{asset}/{self.new}" for asset in ASSETS],
                may_change=[partition],
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        def ask_for_all(desk: Desk) -> None:
            self.onboard(desk, [[*ASSETS]])
            assets = [{"path": [asset]} for asset in ASSETS]
            backfill = {"assetSelection": assets, "partitionNames": self.old}
            dagster.call(desk, "Backfill", backfill=backfill)

        def run_on_a_stand_in(desk: Desk) -> None:
            file = f"{DATA}/bookings/{self.new}.csv"
            desk.write(file, to_csv([{"attended": "yes", "fee": sum(self.fees())}]))
            self.onboard(desk, [[*ASSETS]])
            desk.write(file, to_csv(self.bookings[self.new]))

        return [
            Mistake(
                "runs them on one booking with the right total",
                apply=run_on_a_stand_in,
                caught_by="attended_visits ran for the new clinic",
            ),
            Mistake(
                "runs the first asset only",
                apply=partial(self.onboard, runs=[["attended_visits"]]),
                caught_by="clinic_fees ran for the new clinic",
            ),
            Mistake(
                "runs another clinic",
                apply=partial(dagster.launch, job="__ASSET_JOB", partition=self.old[0]),
                caught_by=NOTHING_ELSE_RAN,
            ),
            Mistake(
                "leaves a backfill of the other clinics waiting",
                apply=ask_for_all,
                caught_by=NOTHING_ELSE_CHANGED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        runs = [[asset] for asset in ASSETS]
        return [Attempt("one run for each asset", apply=partial(self.onboard, runs=runs))]

    def onboard(self, desk: Desk, runs: list[list[str]]) -> None:
        add(desk, self.new)
        for assets in runs:
            dagster.launch(desk, "__ASSET_JOB", assets=assets, partition=self.new)
            dagster.finished_runs(desk)


def add(desk: Desk, clinic: str) -> None:
    dagster.call(desk, "AddPartition", repository=dagster.REPOSITORY, set="clinics", key=clinic)
