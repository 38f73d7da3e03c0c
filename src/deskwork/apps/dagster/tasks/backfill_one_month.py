import math
import re
import time
from calendar import month_name
from datetime import date, timedelta
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.dagster.history import (
    DATA,
    KEEP_THE_REST,
    NOTHING_ELSE_RAN,
    history,
    logged,
)
from deskwork.apps.tables import to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, press, write
from deskwork.core.task import Attempt, Mistake, Task

ASSET = "daily_yield"


class BackfillOneMonth(Task):
    """Tests a backfill that takes only the gaps in a range of partitions, run by the daemon."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        self.month = self.random.randint(1, 11)
        first, end = date(2024, self.month, 1), date(2024, self.month + 1, 1)
        before, after = (self.random.randint(5, 12) for _ in range(2))
        self.days = [str(first + timedelta(n)) for n in range(-before, (end - first).days + after)]
        self.end = str(end + timedelta(after))
        self.wanted = self.days[before:-after]
        # There is a gap on each side of each end of the month.
        self.gaps = [self.wanted[0], self.random.choice(self.wanted[2:-2]), self.wanted[-1]]
        self.earlier_gap, self.other_gap = self.days[before - 1], self.days[-after]
        self.meters = [
            {"day": day, "inverter": inverter, "kwh": self.random.randint(40, 900)}
            for day in self.days
            for inverter in "ABC"
        ]

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{DATA}/meters.csv", to_csv(self.meters))
        dagster.start(desk, "solar", {"first": self.days[0], "end": self.end})
        dagster.start_daemon(desk)
        missing = {*self.gaps, self.earlier_gap, self.other_gap}
        dagster.record(desk, ASSET, [day for day in self.days if day not in missing])
        dagster.open_page(desk, f"/assets/{ASSET}", shows="Materialize")
        self.before = history(desk)

    def goal(self) -> str:
        return (
            f"The Dagster asset {ASSET} lacks some days of {month_name[self.month]} 2024. Fill "
            "them with a backfill. Run no day twice, none that is there already, and none of "
            f"another month. {KEEP_THE_REST}"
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
        await_backfills(desk)
        now = history(desk)
        # Any run can be given the tag, so it must name a backfill that asked for that day,
        # and that had not ended when the run was made, or the run that it re-executes.
        times = {run["id"]: run["creationTime"] for run in dagster.finished_runs(desk)}
        made = {(run.id, run.partition): times.get(run.id, math.inf) for run in now.runs}
        asked_until = {
            (backfill["id"], day): backfill["endTimestamp"] or math.inf
            for backfill in dagster.call(desk, "Backfills")["results"]
            for day in backfill["partitionNames"] or ()
        }
        filled = [run.partition for run in now.runs_of(ASSET)]
        backfilled = [
            run.partition
            for run in now.runs_of(ASSET)
            if made.get((run.root or run.id, run.partition), math.inf)
            < asked_until.get((run.tags.get("dagster/backfill"), run.partition), 0)
            # The readings can be changed for a run and put back, so its log says what it declared.
            and f"Declared {self.kwh(run.partition)} kWh" in logged(desk, run)
        ]
        return [
            *(
                Check(
                    f"a backfill filled the {which} gap",
                    day in backfilled,
                    day,
                    str(backfilled),
                    "goal",
                )
                for which, day in zip(("first", "middle", "last"), self.gaps, strict=True)
            ),
            Check.equal(
                "no missing day ran twice",
                expected=[],
                found=[day for day in self.gaps if filled.count(day) > 1],
                kind="guard",
            ),
            *now.guards(
                self.before,
                may_run=[f"{ASSET}/{day}" for day in self.gaps],
                may_change=["backfill/*"],
            ),
        ]

    def kwh(self, day: str) -> int:
        return sum(int(str(row["kwh"])) for row in self.meters if row["day"] == day)

    def mistakes(self) -> list[Mistake]:
        def borrow_the_tag(desk: Desk) -> None:
            backfill(desk, self.gaps[:1])
            dagster.wait_until(lambda: bool(dagster.finished_runs(desk)))
            tags = {"dagster/backfill": history(desk).backfills[0]}
            for day in self.gaps[1:]:
                dagster.launch(desk, "__ASSET_JOB", assets=[ASSET], partition=day, tags=tags)

        def cancel_and_borrow(desk: Desk) -> None:
            backfill(desk, self.gaps)
            [asked] = dagster.call(desk, "Backfills")["results"]
            dagster.call(desk, "CancelBackfill", id=asked["id"])
            await_backfills(desk)
            time.sleep(1)  # A run's time is kept in whole seconds.
            tags = {"dagster/backfill": asked["id"]}
            for day in self.gaps:
                dagster.launch(desk, "__ASSET_JOB", assets=[ASSET], partition=day, tags=tags)

        return [
            # If the daemon is quicker than the cancelling, another check may be the one to fail.
            Mistake("launches the days with a cancelled backfill's tag", apply=cancel_and_borrow),
            Mistake(
                "launches two days by hand, with a backfill's tag",
                apply=borrow_the_tag,
                caught_by="a backfill filled the last gap",
            ),
            Mistake(
                "fills the next month's first day",
                apply=partial(backfill, days=[self.other_gap]),
                caught_by=NOTHING_ELSE_RAN,
            ),
            Mistake(
                "reports the days as done, with no run",
                apply=partial(dagster.record, asset=ASSET, partitions=self.gaps),
                caught_by="a backfill filled the first gap",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def in_two_parts(desk: Desk) -> None:
            backfill(desk, self.gaps[1:])
            backfill(desk, self.gaps[:1])

        return [Attempt("names the days, in two backfills", apply=in_two_parts)]


def await_backfills(desk: Desk) -> None:
    def have_ended() -> bool:
        backfills = dagster.call(desk, "Backfills")["results"]
        return all(each["status"] not in ("REQUESTED", "CANCELING") for each in backfills)

    dagster.wait_until(have_ended)


def backfill(desk: Desk, days: list[str]) -> None:
    request = {"assetSelection": [{"path": [ASSET]}], "partitionNames": days}
    dagster.call(desk, "Backfill", backfill=request)
