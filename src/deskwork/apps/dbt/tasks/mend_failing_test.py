from datetime import timedelta
from functools import partial

from deskwork.apps import dbt
from deskwork.apps.dbt import FILES, shop
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

MODEL = "models/staging/stg_orders.sql"
NEWEST = "qualify row_number() over (partition by order_id order by loaded_at desc) = 1"
BUILD = "dbt run --select stg_orders"
RIGHT = "stg_orders holds the newest version of each order"
AGAIN = "the model is right on other data too"


class MendFailingTest(Task):
    """Tests tracing a failed data test to its cause, and mending the model and not the data."""

    stage, interface, apps = "transformation", "cli", ("dbt",)

    def draw(self) -> None:
        self.raw = self.resent_orders(shop.raw_tables(self.random))
        self.unseen = self.resent_orders(shop.with_new_status(shop.other_tables(self.random)))
        self.unseen["orders"] += _further_orders(self.unseen["orders"])

    def resent_orders(self, raw: dict[str, shop.Rows]) -> dict[str, shop.Rows]:
        raw = shop.resend_orders(self.random, raw)
        # Another order's only version arrives together with one that is out of date.
        current = shop.newest(raw["orders"])
        old = next(order for order in raw["orders"] if order not in current)
        raw["orders"].append(old | {"order_id": 1000})
        # A gap in the newest version is not to be filled from an older one.
        next(o for o in current if o["order_id"] == old["order_id"])["product_id"] = None
        return raw

    def prepare(self, desk: Desk) -> None:
        dbt.open_project(desk, self.raw)

    def goal(self) -> str:
        return (
            "In the dbt project in ~/shop, a test of stg_orders fails, because the web shop sends "
            "an order again whenever it changes. Mend that model so that it has the same columns "
            "as now but only the most recently loaded version of each order, and build it. Add no "
            f"file, and change no other file and no raw data. {dbt.BACKUP_MAY_STAY}"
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
        built, name = dbt.warehouse(desk), "main.stg_orders"
        again = dbt.rerun(desk, BUILD, [self.raw, self.unseen], keeps_raw=True)
        return [
            same_rows(
                RIGHT,
                expected=newest(self.raw["orders"]),
                found=partial(dbt.as_built, built, again, name),
                strict=True,
                kind="goal",
            ),
            same_rows(
                AGAIN,
                expected=newest(self.unseen["orders"]),
                found=lambda: again().typed_like(name, newest(self.unseen["orders"])),
                strict=True,
                kind="goal",
                weight=2,
            ),
            *dbt.guards(desk, built, self.raw, but=[MODEL]),
        ]

    def build(self, ending: str, desk: Desk) -> None:
        dbt.edit_and_run({MODEL: FILES[MODEL] + ending}, BUILD, desk)

    def mistakes(self) -> list[Mistake]:
        def clean_the_raw_table(desk: Desk) -> None:
            dbt.sql(desk, f"create or replace table raw.orders as from raw.orders {NEWEST}")
            self.build("", desk)

        def clean_it_in_a_hook(desk: Desk) -> None:
            self.build(NEWEST, desk)
            hook = f"create or replace table raw.orders as from raw.orders {NEWEST}"
            dbt.SHOP.write(desk, {MODEL: f'{{{{ config(pre_hook="{hook}") }}}}\n{FILES[MODEL]}'})

        by_day = NEWEST.replace("row_number", "rank").replace("loaded_at", "loaded_at::date")
        return [
            Mistake("has later runs delete raw rows", apply=clean_it_in_a_hook, caught_by=AGAIN),
            Mistake(
                "also leaves out free and refunded orders",
                apply=partial(self.build, f"where amount_cents > 0\n{NEWEST}"),
                caught_by=AGAIN,
            ),
            Mistake("goes by the day alone", apply=partial(self.build, by_day), caught_by=RIGHT),
            Mistake(
                "deletes the repeats from the raw table",
                apply=clean_the_raw_table,
                caught_by=dbt.RAW_UNCHANGED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def apply(desk: Desk) -> None:
            dbt.SHOP.write(desk, {f"{MODEL}.backup": FILES[MODEL]})  # The goal allows a backup.
            self.build(dbt.snippet("no_later_version.sql"), desk)

        return [Attempt("keeps the rows that have no later version", apply=apply)]


def _further_orders(orders: shop.Rows) -> shop.Rows:
    """Orders that a model would lose if it also tidied the data, or kept a LIMIT."""
    usual = next(order for order in orders if order["product_id"])
    rows = [usual | {"order_id": 20_000 + number} for number in range(1000)]
    changes: shop.Rows = [
        *({"amount_cents": cents} for cents in (0, -1250, None)),
        {"customer_id": None},
        {"ordered_on": None},
    ]
    later = {"loaded_at": usual["loaded_at"] + timedelta(days=1)}
    return rows + [row | later | change for row, change in zip(rows, changes, strict=False)]


def newest(orders: shop.Rows) -> shop.Rows:
    return [*map(shop.staged, shop.newest(orders))]
