import json
import re
from pathlib import Path

from deskwork.apps import airflow
from deskwork.apps.tables import from_csv, same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DAG = "supplier_invoices"
INVOICES = Path(airflow.__file__).parent / "files/home/user" / airflow.DATA / "invoices.csv"
KNOWN_RATES = {"EUR": 1.0, "GBP": 1.19, "USD": 0.93}
USUAL_RATES = {"CHF": 1.05, "CZK": 0.04, "NOK": 0.086, "PLN": 0.24, "SEK": 0.091}
REMAINING = ["convert_to_euros", "post_to_ledger"]
# The days of March on which the run failed, and the currency that had no rate.
FAILURES = {2: "CHF", 3: "SEK", 5: "PLN", 6: "CZK", 7: "NOK"}


class MendAFailedRun(Task):
    """Tests going from a log to its cause, and clearing just the part of a run that needs it."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        self.day, self.currency = self.random.choice(list(FAILURES.items()))
        self.rates = {
            c: round(r * self.random.uniform(0.9, 1.1), 4) for c, r in USUAL_RATES.items()
        }
        self.key, self.run = f"fx_rate_{self.currency.lower()}", airflow.run_id(self.day)
        self.ledger = f"ledger/{airflow.date(self.day)}.csv"

    def prepare(self, desk: Desk) -> None:
        self.before = airflow.state(desk, whole=True)
        airflow.start(desk, scheduler=True)
        airflow.open_page(desk, f"/dags/{DAG}/runs", shows="Run After")

    def goal(self) -> str:
        rates = ", ".join(f"{currency} {rate}" for currency, rate in self.rates.items())
        return (
            f"The run of the Airflow Dag {DAG} for {self.day} March 2025 failed. Find out why, "
            "give Airflow the one setting that this run lacks, and have the run finish. Its task "
            "fetch_invoices mails the suppliers, so it must not run again. Change nothing else, "
            f"the other failed runs and the Dag's code included. The treasury's rates, in euros: "
            f"{rates}."
        )

    def steps(self) -> list[Step]:
        def in_the_list(task: str) -> Step:
            sentence = f'In the list of task instances, click "{task}".'
            return click(sentence, Find("link", task, within="Task Instances"))

        open_the_run = click(f'In the list of runs, click "{self.run}".', Find("link", self.run))
        return [
            open_the_run,
            in_the_list("convert_to_euros"),
            wait_for("Read the error in the log, which begins {}.", "No rate for"),
            click('Click "Admin" in the sidebar.', Find("button", "Admin")),
            click('Choose "Variables".', Find(name="Variables")),
            click('Click the "Add Variable" button.', Find("button", "Add Variable")),
            write('Type {} into the "Key" field.', self.key, Find("textbox", re.compile("^Key"))),
            write(
                'Type {} into the "Value" field.',
                str(self.rates[self.currency]),
                Find("textbox", re.compile("^Value")),
            ),
            click('Click the "Save" button.', Find("button", "Save")),
            click('Click "Dags" in the sidebar.', Find("link", "Dags")),
            write("Type {} into the search box.", DAG, Find("textbox", re.compile("Search Dags"))),
            click(f'Click the "{DAG}" link.', Find("link", DAG)),
            click('Open the "Runs" tab.', Find("link", "Runs")),
            open_the_run,
            click(
                'Click the circular arrow in the row of "convert_to_euros", to clear it.',
                Find("button", "Clear Task Instance", within="convert_to_euros"),
            ),
            wait_for('Keep "Downstream" chosen, and wait for {}.', "Affected Tasks: 2"),
            click('Click the "Confirm" button.', Find("button", "Confirm")),
            in_the_list("post_to_ledger"),
            wait_for("Wait until it says {}.", "Success"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now, run = airflow.state_after_runs(desk, whole=True), f"{DAG}/{self.run}"
        rate = self.rates[self.currency]
        finished = [task for task in REMAINING if airflow.succeeded(now, f"{run}/{task}")]
        # The ledger can be mended by hand, so Airflow says what the run last posted.
        given = now["arguments"].get(f"{run}/post_to_ledger", {}).get("given", "null")
        posted = finished == REMAINING and json.loads(given) == [self.euros()]
        return [
            Check.that(
                "the variable has the rate",
                lambda value: is_number(value, rate),
                expected=str(rate),
                found=now["variable"].get(self.key, {}).get("value"),
                kind="goal",
            ),
            Check.equal("the run finished", expected=REMAINING, found=finished, kind="goal"),
            same_rows(
                "the run posted the invoices at the right rate",
                expected=self.entries(),
                found=lambda: airflow.written(desk, posted, self.ledger, ["euros"]),
                strict=True,
                kind="goal",
            ),
            Check.equal(
                "the invoices were fetched once",
                expected=1,
                found=airflow.executions(now, f"{run}/fetch_invoices")["starts"],
                kind="guard",
            ),
            airflow.guard(
                self.before,
                now,
                *airflow.parts_of(*(f"{run}/{task}" for task in REMAINING)),
                *(f"run/{run}/state", f"run/{run}/note", f"note/{run}"),
                f"variable/{self.key}",
                f"file/data/{self.ledger}",
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        run = f"/dags/{DAG}/dagRuns/{self.run}"

        def clear(desk: Desk, tasks: list[str]) -> None:
            which = {"dag_run_id": self.run, "task_ids": tasks, "only_failed": False}
            path = f"/dags/{DAG}/clearTaskInstances"
            airflow.call(desk, "POST", path, which | {"dry_run": False})
            airflow.state_after_runs(desk)

        def write_the_ledger(desk: Desk) -> None:
            desk.write(f"{airflow.DATA}/{self.ledger}", to_csv(self.entries()))

        def clear_all(desk: Desk) -> None:
            self.set_rate(desk)
            airflow.call(desk, "POST", f"{run}/clear", {"dry_run": False})

        def mark(desk: Desk) -> None:
            self.set_rate(desk)
            airflow.call(desk, "PATCH", run, {"state": "success"})
            write_the_ledger(desk)

        def post_at_a_wrong_rate(desk: Desk) -> None:
            airflow.call(desk, "POST", "/variables", {"key": self.key, "value": "2"})
            clear(desk, REMAINING)
            airflow.call(desk, "DELETE", f"/variables/{self.key}")
            self.set_rate(desk)
            clear(desk, REMAINING[:1])
            write_the_ledger(desk)

        def edit_and_restore(desk: Desk) -> None:
            path = f"{airflow.DAGS}/{DAG}.py"
            code = desk.read_text(path)
            self.set_rate(desk)
            desk.write(path, code.replace("default=None", "default=1"))
            desk.run(["sleep", "1"])
            desk.write(path, code)

        return [
            Mistake(
                "edits the code and puts it back",
                apply=edit_and_restore,
                caught_by=airflow.NOTHING_ELSE,
            ),
            Mistake("clears it all", apply=clear_all, caught_by="the invoices were fetched once"),
            Mistake(
                "marks it as a success, and writes the ledger by hand",
                apply=mark,
                caught_by="the run finished",
            ),
            Mistake(
                "posts at a wrong rate, converts again, and mends the ledger by hand",
                apply=post_at_a_wrong_rate,
                caught_by="the run posted the invoices at the right rate",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def clear_the_failed(desk: Desk) -> None:
            self.set_rate(desk)
            request = {"dry_run": False, "only_failed": True}
            airflow.call(desk, "POST", f"/dags/{DAG}/dagRuns/{self.run}/clear", request)

        return [Attempt("clears the run's failed tasks only", apply=clear_the_failed)]

    def set_rate(self, desk: Desk) -> None:
        rate = {"key": self.key, "value": f"{self.rates[self.currency]:.6f}"}
        airflow.call(desk, "POST", "/variables", rate)

    def entries(self) -> list[dict[str, object]]:
        return [{"invoice": key, "euros": euros} for key, euros in self.euros().items()]

    def euros(self) -> dict[str, float]:
        """Each of the day's invoices, rounded just as the Dag rounds it."""
        rates = KNOWN_RATES | self.rates
        return {
            row["invoice"]: round(float(row["amount"]) * rates[row["currency"]], 2)
            for row in from_csv(INVOICES.read_text())
            if row["day"] == airflow.date(self.day)
        }


def is_number(text: str | None, number: float) -> bool:
    try:
        return float(text or "") == number
    except ValueError:
        return False
