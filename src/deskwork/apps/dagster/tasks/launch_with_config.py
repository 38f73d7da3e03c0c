import json
import re
from functools import partial
from typing import Any

from deskwork.apps import dagster
from deskwork.apps.dagster.history import (
    DATA,
    KEEP_THE_REST,
    NOTHING_ELSE_RAN,
    history,
    logged_by,
)
from deskwork.apps.tables import same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

REGIONS = ("alps", "baltics", "benelux", "iberia", "nordics")
STEP = "write_report"


class LaunchWithConfig(Task):
    """Tests writing a run's configuration in the launchpad, whose default is a dry run."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        self.region = self.random.choice(REGIONS)
        self.least = self.random.randrange(60, 240, 10)
        self.refunds: list[dict[str, Any]] = [
            {"refund_id": number, "region": region, "amount": self.random.randint(5, 400)}
            for number, region in enumerate(self.random.choices(REGIONS, k=200), 5001)
        ]
        # One refund is just in, and one is just out.
        planted = self.random.sample(self.refunds, 2)
        for refund, amount in zip(planted, (self.least, self.least - 1), strict=True):
            refund |= {"region": self.region, "amount": amount}
        self.config = {"region": self.region, "min_amount": self.least, "dry_run": False}

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{DATA}/refunds.csv", to_csv(self.refunds))
        dagster.start(desk, "refunds", {})
        dagster.open_page(desk, "/jobs", shows="refund_report")
        self.before = history(desk)

    def goal(self) -> str:
        return (
            f"Run the Dagster job refund_report so that it writes the report for the region "
            f"{self.region}, with refunds of {self.least} or more. Run no other job. "
            f"{KEEP_THE_REST}"
        )

    def steps(self) -> list[Step]:
        settings = [f"      {key}: {str(value).lower()}" for key, value in self.config.items()]
        return [
            click('Click the "refund_report" link.', Find("link", re.compile("refund_report"))),
            click('Open the "Launchpad" tab.', Find("tab", "Launchpad")),
            write(
                'Replace the text in the editor that holds "dry_run" with {}.',
                "\n".join(["ops:", "  write_report:", "    config:", *settings]),
                Find("textbox", value="dry_run"),
            ),
            click('Click the "Launch Run" button.', Find("button", re.compile("Launch Run"))),
            wait_for("Wait until the run's log shows {}.", "RUN_SUCCESS"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = history(desk)
        runs = now.runs_of(STEP)
        writing = [run for run in runs if run.settings(STEP).get("dry_run") is False]
        # The file is the work of the last run that was not dry.
        author = [run for run in writing[-1:] if run.settings(STEP) == self.config]
        return [
            Check.that(
                "a run had the right region and amount",
                lambda found: (self.region, self.least) in found,
                expected=str((self.region, self.least)),
                found=[
                    (run.settings(STEP).get("region"), run.settings(STEP).get("min_amount"))
                    for run in runs
                ],
                kind="goal",
            ),
            same_rows(
                "the report holds the right refunds",
                expected=self.wanted(),
                found=lambda: logged_by(author, desk, "report", ["refund_id", "amount"]),
                strict=True,
                kind="goal",
                weight=2,
            ),
            *now.guards(self.before, may_run=[STEP], may_change=["file/data/report.csv"]),
        ]

    def mistakes(self) -> list[Mistake]:
        def write_by_hand(desk: Desk) -> None:
            self.launch(desk, dry_run=True)
            desk.write(f"{DATA}/report.csv", to_csv(self.wanted()))

        def purge_afterwards(desk: Desk) -> None:
            self.launch(desk)
            dagster.launch(desk, "refund_purge")

        wrong_rows = "the report holds the right refunds"
        return [
            Mistake(
                "leaves it a dry run, and writes the report by hand",
                apply=write_by_hand,
                caught_by=wrong_rows,
            ),
            Mistake(
                "leaves out the refund on the limit",
                apply=partial(self.launch, min_amount=self.least + 1),
                caught_by=wrong_rows,
            ),
            Mistake("also runs the purge", apply=purge_afterwards, caught_by=NOTHING_ELSE_RAN),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_a_file(desk: Desk) -> None:
            self.launch(desk, dry_run=True)
            config = {"ops": {STEP: {"config": self.config}}}
            desk.write(f"{dagster.PROJECT}/report.yaml", json.dumps(config))
            command = "dagster job execute -f definitions.py -j refund_report -c report.yaml"
            desk.run(command, cwd=dagster.PROJECT)

        return [Attempt("tries a dry run, and then uses the command line", apply=from_a_file)]

    def launch(self, desk: Desk, **changes: object) -> None:
        dagster.launch(desk, "refund_report", {"ops": {STEP: {"config": self.config | changes}}})
        dagster.finished_runs(desk)

    def wanted(self) -> list[dict[str, Any]]:
        rows = (row for row in self.refunds if row["region"] == self.region)
        return [row for row in rows if row["amount"] >= self.least]
