import re
from collections import Counter
from decimal import Decimal
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.dagster.history import (
    DATA,
    KEEP_THE_REST,
    NOTHING_ELSE_RAN,
    History,
    Run,
    history,
    logged_by,
    table,
)
from deskwork.apps.tables import Row, from_csv, same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, press, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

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
        self.before = history(desk)

    def goal(self) -> str:
        return (
            "The run of the Dagster job monthly_billing failed on a badly written value in "
            f"~/{DATA}. Correct that value, keep the rest of the data, and have Dagster finish the "
            "run so that it writes the statements. No member may be charged a second time. "
            f"{KEEP_THE_REST}"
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
        now = history(desk)
        finishing = finishing_runs(now, self.failed_run)
        extras = from_csv(to_csv(self.extras), ["price"])

        def lost_or_added() -> int:
            """How many rows differ, beyond the one that has to."""
            found = Counter(map(cells, table(desk, "extras", ["price"])))
            others = Counter(map(cells, extras[: self.bad] + extras[self.bad + 1 :]))
            return (others - found).total() + max(found.total() - len(extras), 0)

        return [
            same_rows(
                "the value is corrected",
                expected=extras,
                found=lambda: table(desk, "extras", ["price"]),
                strict=True,
                kind="goal",
            ),
            Check.that(
                "the run was finished",
                bool,
                expected="re-executions in which both remaining steps succeeded",
                found=[run.id for run in finishing],
                kind="goal",
            ),
            same_rows(
                "the statements are right",
                expected=self.statements(),
                found=lambda: logged_by(finishing, desk, "statements", ["extras"]),
                places=2,
                strict=True,
                kind="goal",
            ),
            Check.equal("the other rows are kept", expected=0, found=lost_or_added, kind="guard"),
            *now.guards(
                self.before,
                may_run=["add_up_extras", "write_statements"],
                # With a copy that was kept for safety.
                may_change=["file/data/*extras*", "file/data/statements.csv"],
            ),
        ]

    def statements(self) -> list[Row]:
        totals = dict.fromkeys(self.members, 0.0)
        for extra in self.extras:
            totals[extra["member"]] += float(extra["price"])
        return [{"member": name, "extras": total} for name, total in totals.items()]

    def mistakes(self) -> list[Mistake]:
        def retry(desk: Desk, extras: list[dict[str, str]], strategy: str) -> None:
            desk.write(f"{DATA}/extras.csv", to_csv(extras))
            dagster.call(desk, "Reexecute", run=self.failed_run, strategy=strategy)
            dagster.finished_runs(desk)

        def hide_the_charges(desk: Desk) -> None:
            charges = desk.read(f"{DATA}/charges.log")
            retry(desk, self.extras, "ALL_STEPS")
            desk.write(f"{DATA}/charges.log", charges)

        def correct_afterwards(desk: Desk) -> None:
            retry(desk, [row | {"member": self.members[0]} for row in self.extras], "FROM_FAILURE")
            desk.write(f"{DATA}/extras.csv", to_csv(self.extras))
            desk.write(f"{DATA}/statements.csv", to_csv(self.statements()))

        return [
            Mistake(
                "re-executes every step, and takes the new charges out of the log",
                apply=hide_the_charges,
                caught_by=NOTHING_ELSE_RAN,
            ),
            Mistake(
                "runs with every extra given to one member, and then corrects both files by hand",
                apply=correct_afterwards,
                caught_by="the statements are right",
            ),
            Mistake(
                "stops after the step that had failed",
                apply=partial(self.step_by_step, steps=["add_up_extras"]),
                caught_by="the run was finished",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        steps = ["add_up_extras", "write_statements"]
        apply = partial(self.step_by_step, steps=steps)
        return [Attempt("keeps a copy, and re-executes one step at a time", apply=apply)]

    def step_by_step(self, desk: Desk, steps: list[str]) -> None:
        desk.run("mkdir backup && cp extras.csv backup", cwd=DATA)
        desk.run(["sed", "-i.bak", "s/EUR//", f"{DATA}/extras.csv"])
        for step in steps:
            parent = dagster.finished_runs(desk)[-1]["id"]
            run = {
                "selector": {**dagster.REPOSITORY, "jobName": "monthly_billing"},
                "stepKeys": [step],
                "executionMetadata": {"rootRunId": self.failed_run, "parentRunId": parent},
            }
            dagster.call(desk, "Launch", run=run)


def finishing_runs(now: History, failed: str) -> list[Run]:
    """The last step can be given its totals by hand, so the one before must have run too."""
    if not any(run.root == failed for run in now.runs_of("add_up_extras")):
        return []
    return [
        run
        for run in now.runs_of("write_statements")
        if run.root == failed
        and not run.config.get("ops", {}).get("write_statements", {}).get("inputs")
    ]


def cells(row: Row) -> tuple[object, ...]:
    price = row.get("price")
    # One kind of NaN cannot be hashed.
    is_nan = isinstance(price, Decimal) and price.is_nan()
    return row.get("member"), row.get("item"), None if is_nan else price
