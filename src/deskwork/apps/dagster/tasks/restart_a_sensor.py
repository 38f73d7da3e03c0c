import re
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.tables import from_csv, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Mistake, Task

DATA = f"{dagster.PROJECT}/data"
SENSOR = {**dagster.REPOSITORY, "sensorName": "new_statements"}


class RestartASensor(Task):
    """Tests recovering a sensor's cursor from an asset's history, before it is switched on."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        first = self.random.randint(200, 900)
        self.numbers = list(range(first, first + 8))
        self.last_loaded = first + self.random.randint(2, 5)
        self.payments = [
            {"statement": number, "line": line, "cents": self.random.randint(500, 90_000)}
            for number in self.numbers
            for line in range(1, self.random.randint(3, 7))
        ]

    def prepare(self, desk: Desk) -> None:
        for number in self.numbers:
            rows = [row for row in self.payments if row["statement"] == number]
            desk.write(f"{DATA}/inbox/{number}.csv", to_csv(rows))
        loaded = [row for row in self.payments if row["statement"] <= self.last_loaded]
        desk.write(f"{DATA}/payments.csv", to_csv(loaded))
        dagster.start(desk, "bank", {})
        dagster.start_daemon(desk)
        for number in range(self.numbers[0], self.last_loaded + 1):
            dagster.record(desk, "bank_payments", description=f"Loaded statement {number}")
        dagster.open_page(desk, "/assets/bank_payments", shows="Events")

    def goal(self) -> str:
        return (
            "The Dagster sensor new_statements is off, and has lost its cursor. The events of the "
            "asset bank_payments show how far it had got. Have the sensor load the statements that "
            "came later, and leave it running. No statement may be loaded twice."
        )

    def steps(self) -> list[Step]:
        return [
            click('Open the "Events" tab.', Find("tab", "Events")),
            wait_for("Note the number in the latest event, after {}.", "Loaded statement"),
            click(
                'Click the "Automation" link in the sidebar.',
                Find("link", re.compile("Automation")),
            ),
            click('Click the "new_statements" link.', Find("link", re.compile("new_statements"))),
            click('Click the "Edit" button beside "Cursor".', Find("button", re.compile("Edit"))),
            write(
                "Type {} into the dialog's text box.",
                str(self.last_loaded),
                Find("textbox", within="Set cursor value"),
            ),
            click('Click the "Set cursor value" button.', Find("button", "Set cursor value")),
            click('Turn on the switch beside "Running".', Find("checkbox")),
        ]

    def check(self, desk: Desk) -> list[Check]:
        def state() -> tuple[str, str]:
            found = dagster.call(desk, "Sensor", sensor=SENSOR)["sensorState"]
            return found["status"], (found["typeSpecificData"] or {}).get("lastCursor") or ""

        def caught_up() -> bool:
            status, cursor = state()
            return status != "RUNNING" or cursor.strip() == str(self.numbers[-1])

        dagster.wait_until(caught_up)
        runs = [run for run in dagster.finished_runs(desk) if run["status"] == "SUCCESS"]
        return [
            Check.equal("the sensor is running", expected="RUNNING", found=state()[0]),
            Check(
                "a run of the sensor succeeded",
                any("dagster/sensor_name" in dagster.tags(run) for run in runs),
            ),
            same_rows(
                "each statement is loaded once",
                expected=self.payments,
                found=from_csv(desk.read_text(f"{DATA}/payments.csv")),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "switches it on with no cursor",
                apply=partial(dagster.call, operation="StartSensor", sensor=SENSOR),
                caught_by="each statement is loaded once",
            ),
            Mistake(
                "sets the cursor and leaves it off",
                apply=partial(
                    dagster.call, operation="SetCursor", sensor=SENSOR, cursor=str(self.last_loaded)
                ),
                caught_by="the sensor is running",
            ),
        ]
