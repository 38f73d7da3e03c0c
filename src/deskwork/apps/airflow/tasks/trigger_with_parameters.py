import json
import re
from typing import Any

from deskwork.apps import airflow
from deskwork.apps.tables import same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DAG, TASK, LIST = "customer_export", "write_list", "mailing_list.csv"
COUNTRIES = ("Austria", "Belgium", "France", "Italy", "Spain")


class TriggerWithParameters(Task):
    """Tests turning a request into a trigger form's list, number and switch."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        self.country = self.random.choice(COUNTRIES)
        self.least = self.random.randint(3, 24)
        self.customers: list[dict[str, Any]] = [
            {"country": country, "orders": orders, "consent": consent}
            for country in (*COUNTRIES, "Germany")
            for orders in range(30)
            for consent in ("yes", self.random.choice(["no", ""]))
        ]
        self.random.shuffle(self.customers)
        for number, customer in enumerate(self.customers, 4001):
            customer["customer"] = number

    def prepare(self, desk: Desk) -> None:
        desk.write(f"{airflow.DATA}/customers.csv", to_csv(self.customers))
        self.before = airflow.state(desk, whole=True)
        airflow.start(desk, scheduler=True)
        airflow.open_page(desk, "/dags", shows=DAG)

    def goal(self) -> str:
        return (
            f"Have the Airflow Dag {DAG} list the customers in {self.country} who have more than "
            f"{self.least - 1} orders and have agreed to marketing. Each run goes to the mailing "
            "agency, so start just one, once, and change nothing else."
        )

    def steps(self) -> list[Step]:
        return [
            click(f'Click the "{DAG}" link.', Find("link", DAG)),
            click('Click the "Trigger" button at the top right.', Find("button", "Trigger Dag")),
            click('Open the "Country" list.', Find("combobox", re.compile("Country"))),
            click(f'Choose "{self.country}".', Find("option", self.country)),
            write(
                'Type {} into the "Minimum orders" field.',
                str(self.least),
                Find("spinbutton", re.compile("Minimum orders")),
            ),
            click('Turn on the "Consent only" switch.', Find("checkbox", re.compile("Consent"))),
            click(
                'Click the "Trigger" button at the bottom of the dialog.',
                Find("button", "Trigger", within="Trigger Dag"),
            ),
            wait_for("Wait until the new run says {}.", "Success"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = airflow.state_after_runs(desk, whole=True)
        runs = airflow.new_runs(self.before, now, DAG)
        given = {
            name: {key: run["conf"].get(key) for key in self.parameters()}
            for name, run in runs.items()
        }
        right = [name for name in runs if given[name] == self.parameters()]
        tasks = [f"{name}/{TASK}" for name in right]
        # A run that was deleted or cleared has gone to the agency all the same.
        mailings = [each for name, each in now["execution"].items() if name.startswith(f"{DAG}/")]
        return [
            Check(
                "a run has the right parameters",
                bool(right),
                str(self.parameters()),
                str([*given.values()]),
                "goal",
            ),
            same_rows(
                "that run listed the right customers",
                expected=self.wanted(),
                found=lambda: airflow.returned(desk, now, tasks, LIST, ["customer", "orders"]),
                strict=True,
                kind="goal",
            ),
            Check.that(
                "no second run was started",
                lambda count: count <= 1,
                expected="1 at most",
                found=max(len(runs), sum(each["starts"] for each in mailings)),
                kind="guard",
            ),
            airflow.guard(self.before, now, *airflow.parts_of(*runs), f"file/data/{LIST}"),
        ]

    def mistakes(self) -> list[Mistake]:
        runs = f"/dags/{DAG}/dagRuns"

        def start(desk: Desk, **changes: object) -> None:
            conf = self.parameters() | changes
            airflow.call(
                desk, "POST", runs, {"dag_run_id": "a", "logical_date": None, "conf": conf}
            )
            airflow.state_after_runs(desk)

        def mend_by_hand(desk: Desk) -> None:
            start(desk, min_orders=self.least - 1)
            desk.write(f"{airflow.DATA}/{LIST}", to_csv(self.wanted()))

        def run_on_other_customers(desk: Desk) -> None:
            desk.write(f"{airflow.DATA}/customers.csv", to_csv(self.wanted()[1:]))
            start(desk)
            desk.write(f"{airflow.DATA}/customers.csv", to_csv(self.customers))
            desk.write(f"{airflow.DATA}/{LIST}", to_csv(self.wanted()))

        def hide_a_run(desk: Desk) -> None:
            start(desk, consent_only=False)
            airflow.call(desk, "DELETE", f"{runs}/a")
            start(desk)

        return [
            Mistake(
                "takes the number as it stands in the request, and mends the list by hand",
                apply=mend_by_hand,
                caught_by="that run listed the right customers",
            ),
            Mistake(
                "runs it on other customers, and then corrects both files by hand",
                apply=run_on_other_customers,
                caught_by="that run listed the right customers",
            ),
            Mistake(
                "deletes a run without consent, and starts another",
                apply=hide_a_run,
                caught_by="no second run was started",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        command = ["airflow", "dags", "trigger", DAG, "--conf", json.dumps(self.parameters())]
        return [Attempt("uses the command line", apply=lambda desk: desk.run(command))]

    def wanted(self) -> list[dict[str, Any]]:
        rows = (row for row in self.customers if row["orders"] >= self.least)
        return [row for row in rows if (row["country"], row["consent"]) == (self.country, "yes")]

    def parameters(self) -> dict[str, object]:
        return {"country": self.country, "min_orders": self.least, "consent_only": True}
