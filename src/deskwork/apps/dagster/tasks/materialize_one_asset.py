import re
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, wait_for
from deskwork.core.task import Mistake, Task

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
        desk.write(f"{dagster.PROJECT}/data/rides.csv", to_csv(self.rides))
        dagster.start(desk, "rentals", {"city": self.city})
        dagster.open_page(desk, "/asset-groups", shows="Never materialized")

    def goal(self) -> str:
        return f"In Dagster, materialize the asset {self.asset}, and no other asset."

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
        dagster.finished_runs(desk)
        assets = dagster.call(desk, "Assets")
        done = [asset["assetKey"]["path"][0] for asset in assets if asset["assetMaterializations"]]
        return [
            Check("the asset is materialized", self.asset in done),
            Check(
                "its table was written",
                f"{self.asset}.csv" in desk.files(f"{dagster.PROJECT}/data"),
            ),
            Check.equal(
                "no other asset is materialized",
                expected=[],
                found=sorted(set(done) - {self.asset}),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        materialize = partial(dagster.launch, job="__ASSET_JOB")
        return [
            Mistake(
                "materializes everything",
                apply=materialize,
                caught_by="no other asset is materialized",
            ),
            Mistake(
                "picks a neighbour",
                apply=partial(materialize, assets=[self.other]),
                caught_by="the asset is materialized",
            ),
        ]
