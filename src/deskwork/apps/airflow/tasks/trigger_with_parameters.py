import re
from functools import partial
from typing import Any

from deskwork.apps import airflow
from deskwork.apps.tables import from_csv, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Mistake, Task

DAG, LIST = "customer_export", "mailing_list.csv"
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
        self.before = airflow.state(desk)
        airflow.start(desk, scheduler=True)
        airflow.open_page(desk, "/dags", shows=DAG)

    def goal(self) -> str:
        return (
            f"Have the Airflow Dag {DAG} list the customers in {self.country} who have more than "
            f"{self.least - 1} orders and have agreed to marketing. Each run goes to the mailing "
            "agency, so start just one, and change nothing else."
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
        now = airflow.state_after_runs(desk)
        runs = airflow.new_runs(self.before, now, DAG)
        written = LIST in desk.files(airflow.DATA)
        return [
            Check.equal(
                "one run succeeded, with the right parameters",
                expected=[("success", self.parameters())],
                found=[(run["state"], run["conf"]) for run in runs.values()],
            ),
            same_rows(
                "the list holds the right customers",
                expected=self.wanted(),
                found=from_csv(desk.read_text(f"{airflow.DATA}/{LIST}")) if written else None,
            ),
            airflow.nothing_else_changed(self.before, now, *(f"run/{name}" for name in runs)),
        ]

    def mistakes(self) -> list[Mistake]:
        def write_by_hand(desk: Desk) -> None:
            desk.write(f"{airflow.DATA}/{LIST}", to_csv(self.wanted()))

        one_less = self.parameters() | {"min_orders": self.least - 1}
        return [
            Mistake(
                "takes the number as it stands in the request",
                apply=partial(airflow.trigger, dag=DAG, conf=one_less),
                caught_by="the list holds the right customers",
            ),
            Mistake(
                "writes the list by hand",
                apply=write_by_hand,
                caught_by="one run succeeded, with the right parameters",
            ),
        ]

    def wanted(self) -> list[dict[str, Any]]:
        rows = (row for row in self.customers if row["orders"] >= self.least)
        return [row for row in rows if (row["country"], row["consent"]) == (self.country, "yes")]

    def parameters(self) -> dict[str, object]:
        return {"country": self.country, "min_orders": self.least, "consent_only": True}
