import re
from pathlib import Path

from deskwork.apps import airflow
from deskwork.apps.tables import from_csv, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Mistake, Task

DAG = "supplier_invoices"
INVOICES = Path(airflow.__file__).parent / "files/home/user" / airflow.DATA / "invoices.csv"
KNOWN_RATES = {"EUR": 1.0, "GBP": 1.19, "USD": 0.93}
USUAL_RATES = {"CHF": 1.05, "CZK": 0.04, "NOK": 0.086, "PLN": 0.24, "SEK": 0.091}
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

    def prepare(self, desk: Desk) -> None:
        self.before = airflow.state(desk)
        airflow.start(desk, scheduler=True)
        airflow.open_page(desk, f"/dags/{DAG}/runs", shows="Run After")

    def goal(self) -> str:
        rates = ", ".join(f"{currency} {rate}" for currency, rate in self.rates.items())
        return (
            f"The run of the Airflow Dag {DAG} for {self.day} March 2025 failed. Find out why, "
            "give Airflow the one setting that this run lacks, and have the run finish. Its task "
            "fetch_invoices mails the suppliers, so it must not run again. Change nothing else, "
            f"the other failed runs included. The treasury's rates, in euros: {rates}."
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
        now, run, day = airflow.state_after_runs(desk), f"{DAG}/{self.run}", airflow.date(self.day)
        ledger, rates = f"ledger/{day}.csv", KNOWN_RATES | self.rates
        posted = ledger in desk.files(airflow.DATA)
        posting = now["task"].get(f"{run}/post_to_ledger", {})
        return [
            Check("the variable is set", self.key in now["variable"]),
            Check(
                "the run finished",
                now["run"].get(run, {}).get("state") == "success" and bool(posting.get("tries")),
            ),
            same_rows(
                "the ledger has the invoices at the right rate",
                expected=[
                    {"invoice": row["invoice"], "euros": round(euros, 2)}
                    for row in from_csv(INVOICES.read_text())
                    if row["day"] == day
                    for euros in [float(row["amount"]) * rates[row["currency"]]]
                ],
                found=from_csv(desk.read_text(f"{airflow.DATA}/{ledger}")) if posted else None,
            ),
            Check.equal(
                "the invoices were fetched once",
                expected={"state": "success", "tries": 1},
                found=now["task"].get(f"{run}/fetch_invoices"),
            ),
            airflow.nothing_else_changed(self.before, now, f"run/{run}", f"variable/{self.key}"),
        ]

    def mistakes(self) -> list[Mistake]:
        def clear_all(desk: Desk) -> None:
            rate = {"key": self.key, "value": str(self.rates[self.currency])}
            airflow.call(desk, "POST", "/variables", rate)
            airflow.call(desk, "POST", f"/dags/{DAG}/dagRuns/{self.run}/clear", {"dry_run": False})

        def mark(desk: Desk) -> None:
            for table in ("dag_run", "task_instance"):
                airflow.update(desk, table, [{"dag_id": DAG, "run_id": self.run}], state="success")

        return [
            Mistake("clears it all", apply=clear_all, caught_by="the invoices were fetched once"),
            Mistake("marks it as a success", apply=mark, caught_by="the run finished"),
        ]
