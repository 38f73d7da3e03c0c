from datetime import datetime, timedelta
from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import Warehouse, shop
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, press, write
from deskwork.core.task import Attempt, Mistake, Task

MODEL = "models/marts/fct_orders.sql"
BUILD = "dbt run --select fct_orders"
LATER = "a later run takes in just the new and changed orders"


class MakeModelIncremental(Task):
    """Tests incremental models: the checker feeds a copy of the project two loads in a row."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw, self.first = shop.raw_tables(self.random), shop.raw_tables(self.random)
        self.key = self.random.choice(["order_key", "order_no", "order_ref", "order_number"])
        self.stamp = self.random.choice(["synced_at", "received_at", "arrived_at", "landed_at"])
        self.added = dbt.additions("incremental", key=self.key, stamp=self.stamp)
        self.config = dbt.snippet("incremental_config.sql", key=self.key)
        self.filter = dbt.snippet("incremental_filter.sql", stamp=self.stamp)
        # Half are changes and half are new orders that arrive late, all with old order dates.
        self.arrivals = [
            order | {
                "order_id": order["order_id"] + 5000 * (number % 2),
                "status": "Returned",
                "loaded_at": datetime(2025, 5, 2) + timedelta(hours=number),
            }
            for number, order in enumerate(self.random.sample(self.first["orders"], 20))
        ]  # fmt: skip

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw, self.added)

    def goal(self) -> str:
        return (
            "In the dbt project in ~/shop, fct_orders is built from scratch on every run. Make it "
            "incremental, with the same columns: a later run must take in only the raw rows that "
            "were loaded after the newest one it holds, and an order that is sent again must "
            "replace its old row. Then build it. Change no raw data, and no other file in models/."
        )

    def steps(self) -> list[Step]:
        return [
            *vscode.open_file(MODEL),
            *vscode.go_to_line(MODEL, 14),
            write("Type {}.", self.filter),
            press("Press {} to go to the top of the file.", "Ctrl+Home"),
            write("Type {}.", self.config),
            vscode.save(),
            *dbt.run_in_vscode(BUILD),
        ]

    def facts(self, orders: shop.Rows) -> shop.Rows:
        return [
            {
                column: shop.staged(order)[column]
                for column in ("ordered_on", "status", "amount_cents")
            }
            | {self.key: order["order_id"], self.stamp: order["loaded_at"]}
            for order in {order["order_id"]: order for order in orders}.values()
        ]

    def check(self, desk: Desk) -> list[Check]:
        warehouse, name = Warehouse.of(desk), "main.fct_orders"
        expected = self.facts(self.raw["orders"])
        checks = [
            same_rows("fct_orders is built", expected=expected, found=warehouse.rows.get(name)),
            warehouse.raw_is_unchanged(self.raw),
            dbt.project_is_unchanged(desk, "dbt_project.yml"),
        ]
        if checks[0].passed:
            # The oldest rows are spoilt before the second run, which shows if it reads them again.
            old = sorted(self.first["orders"], key=lambda order: order["loaded_at"])
            spoilt = [order | {"amount_cents": 0} for order in old[:-10]] + old[-10:]
            loads = [self.first, {"orders": spoilt + self.arrivals}]
            found = Warehouse.after(desk, ["run", "--select", "+fct_orders"], loads).rows.get(name)
            checks += [same_rows(LATER, expected=self.facts(old + self.arrivals), found=found)]
        return checks

    def build(self, config: str, where: str, desk: Desk) -> None:
        model = config + self.added[MODEL].replace("qualify", f"{where}qualify")
        dbt.edit_and_run({MODEL: model}, BUILD, desk)

    def mistakes(self) -> list[Mistake]:
        keyless = self.config.replace(f", unique_key='{self.key}'", "")
        return [
            Mistake(
                "gives no key", apply=partial(self.build, keyless, self.filter), caught_by=LATER
            ),
            Mistake("reads every row", apply=partial(self.build, self.config, ""), caught_by=LATER),
        ]

    def alternatives(self) -> list[Attempt]:
        merging = self.config.replace(")", ", incremental_strategy='merge')")
        inclusive = self.filter.replace(" > ", " >= ")
        return [
            Attempt("merges, from the newest row on", apply=partial(self.build, merging, inclusive))
        ]
