import re
from collections import Counter
from contextlib import suppress
from functools import partial

from deskwork.apps import dagster
from deskwork.apps.dagster.history import (
    DATA,
    KEEP_THE_REST,
    Run,
    history,
    logged_by,
)
from deskwork.apps.tables import same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

ASSET, NUMBERS = "bank_payments", ("statement", "line", "cents")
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
        self.loaded = [row for row in self.payments if row["statement"] <= self.last_loaded]

    def prepare(self, desk: Desk) -> None:
        for number in self.numbers:
            rows = [row for row in self.payments if row["statement"] == number]
            desk.write(f"{DATA}/inbox/{number}.csv", to_csv(rows))
        desk.write(f"{DATA}/payments.csv", to_csv(self.loaded))
        dagster.start(desk, "bank", {})
        dagster.start_daemon(desk)
        for number in range(self.numbers[0], self.last_loaded + 1):
            dagster.record(desk, "bank_payments", description=f"Loaded statement {number}")
        dagster.open_page(desk, "/assets/bank_payments", shows="Events")
        self.before = history(desk)

    def goal(self) -> str:
        return (
            "The Dagster sensor new_statements is off, and has lost its cursor. The events of the "
            "asset bank_payments show how far it had got. Have the sensor load the statements that "
            "came later, and leave it running. Launch no run by hand. No statement may be loaded "
            f"twice. {KEEP_THE_REST}"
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
        def caught_up() -> bool:
            status, cursor = sensor(desk)
            return status != "RUNNING" or cursor is None or cursor >= self.numbers[-1]

        dagster.wait_until(caught_up)
        now = history(desk)
        runs = now.runs_of(ASSET)
        launched = launched_by_sensor(desk)
        by_sensor = [run for run in runs if run.id in launched]
        later = [number for number in self.numbers if number > self.last_loaded]
        # The table can be mended by hand, so the runs say what was loaded.
        loads = Counter([*self.numbers[: -len(later)], *statements(runs)])
        return [
            Check.equal(
                "the sensor is running, and waits for the next statement",
                expected=("RUNNING", self.numbers[-1]),
                found=lambda: sensor(desk),
                kind="goal",
            ),
            Check.equal(
                "the sensor loaded the later statements",
                expected=later,
                found=statements(by_sensor),
                kind="goal",
            ),
            same_rows(
                "the table holds each payment once",
                expected=self.payments,
                found=lambda: logged_by(by_sensor, desk, "payments", NUMBERS, self.loaded),
                strict=True,
                kind="goal",
            ),
            Check.equal(
                "no statement was loaded twice",
                expected=[],
                found=[number for number, times in loads.items() if times > 1],
                kind="guard",
            ),
            Check.equal(
                "no run was launched by hand",
                expected=[],
                found=[run.id for run in now.runs if run.id not in launched],
                kind="guard",
            ),
            *now.guards(self.before, may_run=[ASSET], may_change=["file/data/payments.csv"]),
        ]

    def mistakes(self) -> list[Mistake]:
        def mend_by_hand(desk: Desk) -> None:
            self.resume(desk, self.last_loaded - 1)
            desk.write(f"{DATA}/payments.csv", to_csv(self.payments))

        def skip_one(desk: Desk) -> None:
            self.resume(desk, self.last_loaded + 1)

        def pose_as_the_sensor(desk: Desk) -> None:
            later = [number for number in self.numbers if number > self.last_loaded]
            config = {"ops": {ASSET: {"config": {"numbers": later}}}}
            tags = {"dagster/sensor_name": SENSOR["sensorName"]}
            dagster.launch(desk, "load_statements", config, tags=tags)
            self.resume(desk, self.numbers[-1])

        return [
            Mistake(
                "launches the load by hand, with the sensor's tag",
                apply=pose_as_the_sensor,
                caught_by="the sensor loaded the later statements",
            ),
            Mistake(
                "loads a statement again, and takes its rows out by hand",
                apply=mend_by_hand,
                caught_by="no statement was loaded twice",
            ),
            Mistake(
                "skips a statement",
                apply=skip_one,
                caught_by="the sensor loaded the later statements",
            ),
            Mistake(
                "sets the cursor and leaves it off",
                apply=partial(
                    dagster.call, operation="SetCursor", sensor=SENSOR, cursor=str(self.last_loaded)
                ),
                caught_by="the sensor is running, and waits for the next statement",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_the_command_line(desk: Desk) -> None:
            command = f"dagster sensor cursor new_statements --set {self.last_loaded}"
            desk.run(command, cwd=dagster.PROJECT)
            dagster.call(desk, "StartSensor", sensor=SENSOR)

        return [Attempt("sets the cursor on the command line", apply=from_the_command_line)]

    def resume(self, desk: Desk, cursor: int) -> None:
        dagster.call(desk, "SetCursor", sensor=SENSOR, cursor=str(cursor))
        dagster.call(desk, "StartSensor", sensor=SENSOR)
        dagster.wait_until(lambda: bool(dagster.finished_runs(desk)))


def sensor(desk: Desk) -> tuple[str, int | None]:
    """Its status, and its cursor as the sensor reads it. One that is no number is None."""
    state = dagster.call(desk, "Sensor", sensor=SENSOR)["sensorState"]
    try:
        return state["status"], int((state["typeSpecificData"] or {}).get("lastCursor") or 0)
    except ValueError:
        return state["status"], None


def launched_by_sensor(desk: Desk) -> set[str]:
    """Any run can be given the sensor's tag, so its ticks say which runs are its own."""
    with suppress(UnreadableError):
        ticks = dagster.call(desk, "Ticks", sensor=SENSOR)["sensorState"]["ticks"]
        return {run for tick in ticks for run in tick["runIds"]}
    return set()


def statements(runs: list[Run]) -> list[int]:
    numbers = (number for run in runs for number in run.settings(ASSET).get("numbers", []))
    # A run that was launched by hand may name a variable, as in {"env": "NAME"}.
    return sorted(number for number in numbers if isinstance(number, int))
