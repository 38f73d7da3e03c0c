import re
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.tables import from_csv, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, shell, wait_for
from deskwork.core.task import Mistake, Task

DATA = f"{dagster.PROJECT}/data"
ITEMS = ("towel", "locker", "sauna", "guest pass", "trainer")


class ResumeFromFailure(Task):
    """Tests finding bad data from a run's log, and not repeating a step that must run once."""

    stage, interface, apps = "orchestration", "cli+gui", ("dagster",)

    def draw(self) -> None:
        self.members = [f"M{number}" for number in self.random.sample(range(100, 999), 25)]
        self.extras = [
            {
                "member": self.random.choice(self.members),
                "item": self.random.choice(ITEMS),
                "price": f"{self.random.randrange(150, 4000, 25) / 100:.2f}",
            }
            for _ in range(90)
        ]
        self.bad = self.random.randrange(10, 80)

    def prepare(self, desk: Desk) -> None:
        extras = [dict(row) for row in self.extras]
        extras[self.bad]["price"] += " EUR"
        desk.write(f"{DATA}/extras.csv", to_csv(extras))
        desk.write(f"{DATA}/members.csv", to_csv([{"member": name} for name in self.members]))
        dagster.start(desk, "billing", {})
        dagster.launch(desk, "monthly_billing")
        self.failed_run = dagster.finished_runs(desk)[0]["id"]
        dagster.open_page(desk, "/runs", shows="monthly_billing")

    def goal(self) -> str:
        return (
            "The run of the Dagster job monthly_billing failed on a badly written value in "
            f"~/{DATA}. Correct that value, keep the rest of the data, and have Dagster finish the "
            "run so that it writes the statements. No member may be charged a second time."
        )

    def steps(self) -> list[Step]:
        return [
            click("Click the ID of the failed run.", Find("link", re.compile("^[0-9a-f]{8}$"))),
            wait_for("Find the error in the log, which names a line and ends {}.", "not a number"),
            press("Press {} to open a terminal.", "ctrl+alt+t"),
            shell(
                "Take the currency out of that line with {}.",
                f"sed -i '{self.bad + 2}s/ EUR//' ~/{DATA}/extras.csv",
            ),
            shell("Close the terminal with {}.", "exit"),
            click(
                'Click the arrow to the right of the "Re-execute all (*)" button.',
                Find("button", "arrow drop down"),
            ),
            click('Choose "From failure".', Find(name=re.compile("From failure$"), nth=0)),
            wait_for("Wait until the new run's log shows {}.", "RUN_SUCCESS"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        runs = dagster.finished_runs(desk)
        resumed = [run["status"] for run in runs if run["rootRunId"] == self.failed_run]
        totals = dict.fromkeys(self.members, 0.0)
        for extra in self.extras:
            totals[extra["member"]] += float(extra["price"])
        written = "statements.csv" in desk.files(DATA)
        return [
            Check("the run was finished", "SUCCESS" in resumed, "SUCCESS", str(resumed)),
            same_rows(
                "the value is corrected and the rest is kept",
                expected=self.extras,
                found=from_csv(desk.read_text(f"{DATA}/extras.csv")),
            ),
            same_rows(
                "the statements are right",
                expected=[{"member": name, "extras": total} for name, total in totals.items()],
                found=from_csv(desk.read_text(f"{DATA}/statements.csv")) if written else None,
                places=2,
            ),
            Check.equal(
                "each member was charged once",
                expected=self.members,
                found=desk.read_text(f"{DATA}/charges.log").split(),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        def retry(desk: Desk, extras: list[dict[str, str]], strategy: str) -> None:
            desk.write(f"{DATA}/extras.csv", to_csv(extras))
            dagster.call(desk, "Reexecute", run=self.failed_run, strategy=strategy)

        others = self.extras[: self.bad] + self.extras[self.bad + 1 :]
        return [
            Mistake(
                "re-executes every step",
                apply=partial(retry, extras=self.extras, strategy="ALL_STEPS"),
                caught_by="each member was charged once",
            ),
            Mistake(
                "deletes the bad line",
                apply=partial(retry, extras=others, strategy="FROM_FAILURE"),
                caught_by="the statements are right",
            ),
        ]
