import re
from calendar import month_name
from datetime import date, timedelta
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, write
from deskwork.core.task import Mistake, Task

ASSET = "daily_yield"


class BackfillOneMonth(Task):
    """Tests a backfill that takes only the gaps in a range of partitions, run by the daemon."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        month = self.random.randint(1, 9)
        first, end = date(2024, month, 1), date(2024, month + 2, 1)
        self.days = [str(first + timedelta(days)) for days in range((end - first).days)]
        self.end = str(end)
        self.month = month + self.random.randint(0, 1)
        self.wanted = [day for day in self.days if int(day[5:7]) == self.month]
        self.gaps = self.random.sample(self.wanted, 2)
        self.other_gap = self.random.choice([day for day in self.days if day not in self.wanted])
        self.meters = [
            {"day": day, "inverter": inverter, "kwh": self.random.randint(40, 900)}
            for day in self.days
            for inverter in "ABC"
        ]

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{dagster.PROJECT}/data/meters.csv", to_csv(self.meters))
        dagster.start(desk, "solar", {"first": self.days[0], "end": self.end})
        dagster.start_daemon(desk)
        missing = {*self.gaps, self.other_gap}
        dagster.record(desk, ASSET, [day for day in self.days if day not in missing])
        dagster.open_page(desk, f"/assets/{ASSET}", shows="Materialize")

    def goal(self) -> str:
        return (
            f"The Dagster asset {ASSET} lacks some days of {month_name[self.month]} 2024. Fill "
            "them with a backfill. Run no day that is there already, and none of another month."
        )

    def steps(self) -> list[Step]:
        return [
            click('Click the "Materialize" button.', Find("button", re.compile("Materialize"))),
            write(
                'Type {} into the field under "Partition selection".',
                f"[{self.wanted[0]}...{self.wanted[-1]}]",
                Find("textbox", re.compile("^ex: ")),
            ),
            press("Press {}.", "Enter"),
            click(
                'Tick "Backfill only failed and missing partitions within selection".',
                Find("checkbox", re.compile("only failed and missing")),
            ),
            click('Click the "Launch backfill" button.', Find("button", "Launch backfill")),
            click('Open the "Partitions" tab, to watch the gaps fill.', Find("tab", "Partitions")),
        ]

    def check(self, desk: Desk) -> list[Check]:
        def backfills_ended() -> bool:
            backfills = dagster.call(desk, "Backfills")["results"]
            return all(backfill["status"] != "REQUESTED" for backfill in backfills)

        dagster.wait_until(backfills_ended)
        runs = dagster.finished_runs(desk)
        backfilled = dagster.materialized_by(
            run for run in runs if "dagster/backfill" in dagster.tags(run)
        )
        gaps = {(ASSET, day) for day in self.gaps}
        return [
            Check.equal("a backfill filled the gaps", expected=gaps, found=backfilled & gaps),
            Check.equal(
                "no other day ran", expected=set(), found=dagster.materialized_by(runs) - gaps
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        other = {"assetSelection": [{"path": [ASSET]}], "partitionNames": [self.other_gap]}
        return [
            Mistake(
                "fills the other month's gap",
                apply=partial(dagster.call, operation="Backfill", backfill=other),
                caught_by="no other day ran",
            ),
            Mistake(
                "reports the days as done, with no run",
                apply=partial(dagster.record, asset=ASSET, partitions=self.gaps),
                caught_by="a backfill filled the gaps",
            ),
        ]
