import re
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.answers import says_number
from deskwork.apps.dagster.history import (
    DATA,
    KEEP_THE_REST,
    NOTHING_ELSE_RAN,
    History,
    history,
)
from deskwork.apps.tables import to_csv
from deskwork.apps.wording import plain
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, report, wait_for
from deskwork.core.task import Attempt, Mistake, Task

TABLE = f"{DATA}/parcels.csv"
# Each of the asset's checks, with a value that breaks it.
FLAWS: dict[str, dict[str, object]] = {
    "depot_is_known": {"depot": "nrth"},
    "postcode_has_four_digits": {"postcode": "912"},
    "price_is_positive": {"price": "0.00"},
    "weight_is_under_limit": {"grams": 48_200},
}


def execute(desk: Desk, names: list[str]) -> None:
    checks = [{"assetKey": {"path": ["parcels"]}, "name": name} for name in names]
    chosen = {"assetSelection": [], "assetCheckSelection": checks}
    selector = {**dagster.REPOSITORY, "jobName": "__ASSET_JOB", **chosen}
    dagster.call(desk, "Launch", run={"selector": selector})


class CountFailedRows(Task):
    """Tests executing an asset's checks without the asset, and reading a result's metadata."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        self.parcels = [
            {
                "parcel": f"P{number}",
                "depot": self.random.choice(["north", "south", "west"]),
                "grams": self.random.randint(100, 29_000),
                "postcode": self.random.randint(1000, 9999),
                "price": self.random.choice(["4.90", "7.50", "12.00"]),
            }
            for number in range(70_001, 70_000 + self.random.randint(400, 600))
        ]
        self.broken = self.random.choice(list(FLAWS))
        self.count = self.random.randint(6, 60)
        for parcel in self.random.sample(self.parcels, self.count):
            parcel |= FLAWS[self.broken]

    def prepare(self, desk: Desk) -> None:
        desk.write(TABLE, to_csv(self.parcels))
        dagster.start(desk, "parcels", {})
        dagster.open_page(desk, "/assets/parcels", shows="Checks")
        self.before = history(desk)

    def goal(self) -> str:
        return (
            "In Dagster, execute all the checks of the asset parcels, without materializing it or "
            f"changing its data. {KEEP_THE_REST} One check fails: for how many rows? Answer with "
            "that number alone."
        )

    def steps(self) -> list[Step]:
        return [
            click('Open the "Checks" tab.', Find("tab", "Checks")),
            click('Click the "Execute all" button.', Find("button", re.compile("Execute all"))),
            wait_for("Wait until one of the checks says {}.", "Failed"),
            click(
                f'Click "{self.broken}" in the list.', Find("clickable", re.compile(self.broken))
            ),
            wait_for("Wait until its metadata lists {}.", "first_failed_parcel"),
            report('Answer with the number beside "rows_failed".', str(self.count)),
        ]

    def was_executed(self, desk: Desk, now: History, name: str) -> bool:
        """By a run, and on this table: another could have stood in for it meanwhile."""
        runs = {run.id for run in now.runs_of(f"parcels_{name}")}
        if not runs:
            return False
        failed = self.count if name == self.broken else 0
        return any(
            {("rows_checked", len(self.parcels)), ("rows_failed", failed)}
            <= {(e["label"], e.get("intValue")) for e in result["evaluation"]["metadataEntries"]}
            for result in dagster.call(
                desk, "CheckResults", asset={"path": ["parcels"]}, check=name
            )
            if result["runId"] in runs and result["evaluation"]
        )

    def given(self, answer: str | None) -> str:
        """The table's size may stand beside the answer only as such, as in "27 of the 512 rows"."""
        size = len(self.parcels)
        before = r"(?<!^a total )of|among|checked|total|table has"
        after = r"checked|total|in total|in all"
        as_size = (
            rf"(?:\b|_)(?:{before})\W+(?:(?:the|all|its) )?{size}\b|/ ?{size}\b"
            rf"|\b{size}\W+(?:(?:rows|parcels) )?(?:were )?(?:{after})\b"
        )
        return f"{self.goal()} {size}" if re.search(as_size, plain(answer or "")) else self.goal()

    def check(self, desk: Desk) -> list[Check]:
        now = history(desk)
        return [
            says_number(
                "the answer is right",
                desk.answer,
                self.count,
                given=self.given(desk.answer),
                is_total=True,
                kind="goal",
            ),
            Check.equal(
                "every check was executed",
                expected=list(FLAWS),
                found=[name for name in FLAWS if self.was_executed(desk, now, name)],
                kind="goal",
            ),
            *now.guards(self.before, may_run=[f"parcels_{name}" for name in FLAWS]),
        ]

    def mistakes(self) -> list[Mistake]:
        right = [report("Answer.", str(self.count))]

        def report_results(desk: Desk) -> None:
            desk.write(TABLE, to_csv(self.parcels[:1]))
            execute(desk, list(FLAWS))
            dagster.finished_runs(desk)
            desk.write(TABLE, to_csv(self.parcels))
            for name in FLAWS:
                failed = self.count if name == self.broken else 0
                counts = {"rows_checked": len(self.parcels), "rows_failed": failed}
                result = {"check_name": name, "passed": not failed, "metadata": counts}
                desk.http(dagster.PORT, "/report_asset_check/parcels", result)

        return [
            Mistake(
                "materializes the asset with its checks",
                right,
                partial(dagster.launch, job="__ASSET_JOB"),
                caught_by=NOTHING_ELSE_RAN,
            ),
            Mistake(
                "executes them on other data, and reports the true results with no run",
                right,
                report_results,
                caught_by="every check was executed",
            ),
            Mistake(
                "answers with the rows checked",
                [report("Answer.", str(len(self.parcels)))],
                caught_by="the answer is right",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def in_two_runs(desk: Desk) -> None:
            for names in ([self.broken], [name for name in FLAWS if name != self.broken]):
                execute(desk, names)

        answer = report("Answer.", f"{self.count} of the {len(self.parcels)} rows.")
        return [
            Attempt("executes them in two runs, and gives the total too", [answer], in_two_runs)
        ]
