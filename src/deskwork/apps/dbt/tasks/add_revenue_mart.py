from collections import Counter
from functools import partial

from deskwork.apps.dbt import PROJECT, Warehouse, dbt, open_project, project_is_unchanged, shop
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, press, shell, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

# What revenue can be split by: its owner, and the model and key that lead there.
SPLITS = {
    "country": ("customer", "stg_customers", "customer_id"),
    "category": ("product", "stg_products", "product_id"),
}


class AddRevenueMart(Task):
    """Tests writing a new model from a business rule, in an editor in the terminal."""

    stage, interface, apps = "transformation", "cli", ("dbt",)

    def draw(self) -> None:
        self.raw, self.unseen = shop.raw_tables(self.random), shop.raw_tables(self.random)
        self.column = self.random.choice(list(SPLITS))
        self.left_out = self.random.choice(["cancelled", "returned"])
        self.least_cents = self.random.randrange(1000, 4000, 500)
        self.mart = f"revenue_by_{self.column}"
        self.file = f"models/marts/{self.mart}.sql"

    def prepare(self, desk: Desk) -> None:
        open_project(desk, self.raw)

    def goal(self) -> str:
        return (
            f"Add a model named {self.mart} to the dbt project in ~/shop, and build it as a table. "
            f"It has a row for each {SPLITS[self.column][0]} {self.column}, as the staging models "
            f"spell it, and two columns: {self.column}, and revenue, the orders' total amount "
            f"in euros (100 cents). Leave out {self.left_out} orders, and orders of less than "
            f"{self.least_cents // 100} euros. Do not change the raw data or any existing file."
        )

    def query(self) -> str:
        _, model, key = SPLITS[self.column]
        return (
            f"select {self.column}, sum(amount_cents) / 100 as revenue\n"
            "from {{ ref('stg_orders') }}\n"
            f"join {{{{ ref('{model}') }}}} using ({key})\n"
            f"where status <> '{self.left_out}' and amount_cents >= {self.least_cents}\n"
            f"group by {self.column}"
        )

    def steps(self) -> list[Step]:
        return [
            shell("In the terminal, run {} to start the model's file.", f"nano {self.file}"),
            wait_for("Wait until the editor shows {}.", "GNU nano"),
            write("Type {}.", self.query()),
            press("Press {} to save it.", "Ctrl+S"),
            press("Press {} to leave the editor.", "Ctrl+X"),
            shell("Run {}. Models in that folder become tables.", f"dbt run --select +{self.mart}"),
            wait_for("Wait until dbt reports {}.", "Completed successfully"),
        ]

    def revenue(self, raw: dict[str, shop.Rows]) -> shop.Rows:
        cents: Counter[str] = Counter()
        for order in shop.described_orders(raw):
            if order["status"] != self.left_out and order["amount_cents"] >= self.least_cents:
                cents[order[self.column]] += order["amount_cents"]
        return [{self.column: key, "revenue": total / 100} for key, total in cents.items()]

    def check(self, desk: Desk) -> list[Check]:
        warehouse, name = Warehouse.of(desk), f"main.{self.mart}"
        return [
            same_rows(
                "the mart holds the right revenue",
                expected=self.revenue(self.raw),
                found=warehouse.rows.get(name),
                places=2,
            ),
            Check("it is a table", name in warehouse.rows and name not in warehouse.views),
            same_rows(
                "the model is right on other data too",
                expected=self.revenue(self.unseen),
                found=Warehouse.rebuilt(desk, self.unseen, "*").rows.get(name),
                places=2,
            ),
            warehouse.raw_is_unchanged(self.raw),
            project_is_unchanged(desk),
        ]

    def build(self, query: str, desk: Desk) -> None:
        desk.write(f"{PROJECT}/{self.file}", query)
        dbt(desk, "run", "--select", f"+{self.mart}")

    def alternatives(self) -> list[Attempt]:
        in_floats = self.query().replace(" / 100", "::float / 100")
        return [Attempt("divides as a float", apply=partial(self.build, in_floats))]

    def mistakes(self) -> list[Mistake]:
        rows = " union all ".join(
            f"select '{row[self.column]}' as {self.column}, {row['revenue']} as revenue"
            for row in self.revenue(self.raw)
        )
        return [
            Mistake(
                "leaves the revenue in cents",
                apply=partial(self.build, self.query().replace(" / 100", "")),
                caught_by="the mart holds the right revenue",
            ),
            Mistake(
                "builds a view",
                apply=partial(self.build, "{{ config(materialized='view') }}\n" + self.query()),
                caught_by="it is a table",
            ),
            Mistake(
                "writes today's figures into the model",
                apply=partial(self.build, rows),
                caught_by="the model is right on other data too",
            ),
        ]
