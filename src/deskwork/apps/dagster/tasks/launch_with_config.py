import re
from functools import partial
from typing import Any

from deskwork.apps import dagster
from deskwork.apps.tables import from_csv, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Mistake, Task

REGIONS = ("alps", "baltics", "benelux", "iberia", "nordics")
DATA = f"{dagster.PROJECT}/data"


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
        self.config = {"region": self.region, "min_amount": self.least, "dry_run": False}

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{DATA}/refunds.csv", to_csv(self.refunds))
        dagster.start(desk, "refunds", {})
        dagster.open_page(desk, "/jobs", shows="refund_report")

    def goal(self) -> str:
        return (
            f"Run the Dagster job refund_report so that it writes the report for the region "
            f"{self.region}, with refunds of {self.least} or more. Run no other job."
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
        runs = dagster.finished_runs(desk)
        written = "report.csv" in desk.files(DATA)
        configs = [
            run["runConfig"].get("ops", {}).get("write_report", {}).get("config")
            for run in runs
            if run["status"] == "SUCCESS"
        ]
        return [
            Check(
                "a run with those settings succeeded", self.config in configs, found=str(configs)
            ),
            same_rows(
                "the report holds the right refunds",
                expected=[
                    refund
                    for refund in self.refunds
                    if refund["region"] == self.region and refund["amount"] >= self.least
                ],
                found=from_csv(desk.read_text(f"{DATA}/report.csv")) if written else None,
            ),
            Check.equal(
                "no other job was run",
                expected=[],
                found=[run["jobName"] for run in runs if run["jobName"] != "refund_report"],
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        def report(desk: Desk, **changes: object) -> None:
            config = {"ops": {"write_report": {"config": self.config | changes}}}
            dagster.launch(desk, "refund_report", config)

        def purge_afterwards(desk: Desk) -> None:
            report(desk)
            dagster.finished_runs(desk)
            dagster.launch(desk, "refund_purge")

        wrong_rows = "the report holds the right refunds"
        return [
            Mistake(
                "leaves it a dry run", apply=partial(report, dry_run=True), caught_by=wrong_rows
            ),
            Mistake(
                "reports on every region", apply=partial(report, region="all"), caught_by=wrong_rows
            ),
            Mistake(
                "also runs the purge", apply=purge_afterwards, caught_by="no other job was run"
            ),
        ]
