from datetime import timedelta

from deskwork.apps.dbt import PROJECT, Warehouse, dbt, open_project, project_is_unchanged, shop, sql
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Mistake, Task

MODEL = "models/staging/stg_orders.sql"
NEWEST = "qualify row_number() over (partition by order_id order by loaded_at desc) = 1"


class MendFailingTest(Task):
    """Tests tracing a failed data test to its cause, and mending the model and not the data."""

    stage, interface, apps = "transformation", "cli", ("dbt",)

    def draw(self) -> None:
        self.raw, self.unseen = self.resent_orders(), self.resent_orders()

    def resent_orders(self) -> dict[str, shop.Rows]:
        raw = shop.raw_tables(self.random)
        for order in self.random.sample(raw["orders"], self.random.randint(9, 18)):
            raw["orders"].append(order | {
                "status": self.random.choice(["delivered", "Returned", "cancelled"]),
                "amount_cents": order["amount_cents"] + self.random.choice([-250, -100, 300]),
                "loaded_at": order["loaded_at"] + timedelta(days=self.random.randint(1, 9)),
            })  # fmt: skip
        self.random.shuffle(raw["orders"])
        return raw

    def prepare(self, desk: Desk) -> None:
        open_project(desk, self.raw)

    def goal(self) -> str:
        return (
            "In the dbt project in ~/shop, a test of stg_orders fails, because the web shop sends "
            "an order again whenever it changes. Mend that model so that it has the same columns "
            "as now but only the most recently loaded version of each order, and build it. Leave "
            "the raw data and the project's other files as they are."
        )

    def steps(self) -> list[Step]:
        return [
            shell("In the terminal, run {} to see the test fail.", "dbt build --select stg_orders"),
            wait_for("Wait until dbt names the failed test, {}.", "Failure in test unique_stg"),
            shell("Run {} to read the model.", f"cat {MODEL}"),
            shell(
                "Run {}. It adds a filter for each order's newest row.",
                f"echo '{NEWEST}' >> {MODEL}",
            ),
            shell("Run {} to build and test it again.", "dbt build --select stg_orders"),
            wait_for("Wait until dbt reports {}.", "Completed successfully"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        warehouse = Warehouse.of(desk)
        return [
            same_rows(
                "stg_orders holds the newest version of each order",
                expected=newest(self.raw["orders"]),
                found=warehouse.rows.get("main.stg_orders"),
            ),
            same_rows(
                "the model is right on other data too",
                expected=newest(self.unseen["orders"]),
                found=Warehouse.rebuilt(desk, self.unseen, "+stg_orders").rows.get(
                    "main.stg_orders"
                ),
            ),
            warehouse.raw_is_unchanged(self.raw),
            project_is_unchanged(desk, but=MODEL),
        ]

    def mistakes(self) -> list[Mistake]:
        def keep_the_oldest(desk: Desk) -> None:
            path = f"{PROJECT}/{MODEL}"
            desk.write(path, desk.read_text(path) + NEWEST.replace(" desc", ""))
            dbt(desk, "run", "--select", "stg_orders")

        def clean_the_raw_table(desk: Desk) -> None:
            sql(desk, f"create or replace table raw.orders as from raw.orders {NEWEST}")
            dbt(desk, "run", "--select", "stg_orders")

        return [
            Mistake(
                "keeps the oldest version",
                apply=keep_the_oldest,
                caught_by="stg_orders holds the newest version of each order",
            ),
            Mistake(
                "deletes the repeats from the raw table",
                apply=clean_the_raw_table,
                caught_by="the raw tables are unchanged",
            ),
        ]


def newest(orders: shop.Rows) -> shop.Rows:
    in_order = sorted(orders, key=lambda order: order["loaded_at"])
    return [*{order["order_id"]: shop.staged(order) for order in in_order}.values()]
