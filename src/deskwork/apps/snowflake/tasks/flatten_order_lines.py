from functools import partial
from typing import Any

from deskwork.apps import snowflake
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

SKUS = ("APRON", "GRINDER", "KETTLE", "MUG", "SCALE", "TEAPOT", "WHISK")


class FlattenOrderLines(Task):
    """Tests a view that flattens an array in a VARIANT, some of whose keys are missing."""

    stage, interface, apps = "warehousing", "cli", ("snowflake",)

    def draw(self) -> None:
        self.channel = self.random.choice(["web", "app", "kiosk"])
        self.view = f"{self.channel}_order_lines"
        self.orders = [self.order(number) for number in range(7001, 7041)]
        self.later = [self.order(number) for number in range(7041, 7061)]

    def order(self, number: int) -> dict[str, Any]:
        items = [
            {"sku": sku, "price_cents": self.random.randrange(450, 9000, 5)}
            | self.random.choice([{}, {"qty": self.random.randint(2, 6)}])
            for sku in self.random.sample(SKUS, self.random.randint(1, 3))
        ]
        channel = self.random.choice([self.channel, self.channel, "web", "app", "kiosk"])
        return {"id": number, "source": {"channel": channel}, "items": items}

    def prepare(self, desk: Desk) -> None:
        snowflake.start(desk)
        desk.open_terminal()
        snowflake.sql(desk, "create table raw_orders (payload variant)", self.load(self.orders))
        self.before = snowflake.Snapshot(desk)

    def load(self, orders: list[dict[str, Any]]) -> str:
        return snowflake.insert("raw_orders", [{"payload": order} for order in orders])

    def goal(self) -> str:
        return (
            f"{snowflake.SETTING} The table raw_orders holds each order as JSON. Create the view "
            f"{self.view}, with a row for each item of the orders from the channel {self.channel}, "
            "and the columns order_id, sku (plain text), quantity and amount, which is the "
            "quantity times the price, in euros. An item with no quantity counts as one. Leave "
            "the table as it is."
        )

    def statement(self) -> str:
        return (
            f"create view {self.view} as\n"
            "select payload:id::int as order_id, item.value:sku::string as sku,\n"
            "coalesce(item.value:qty::int, 1) as quantity,\n"
            "quantity * item.value:price_cents::int / 100 as amount\n"
            "from raw_orders, lateral flatten(input => payload:items) item\n"
            f"where payload:source.channel::string = '{self.channel}';"
        )

    def steps(self) -> list[Step]:
        return [
            *snowflake.open_shell(),
            shell("Run {}.", self.statement()),
            wait_for("Wait until it says {}.", "successfully created"),
        ]

    def lines(self, orders: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            {
                "order_id": order["id"],
                "sku": item["sku"],
                "quantity": item.get("qty", 1),
                "amount": item.get("qty", 1) * item["price_cents"] / 100,
            }
            for order in orders
            if order["source"]["channel"] == self.channel
            for item in order["items"]
        ]

    def check(self, desk: Desk) -> list[Check]:
        query = f"select * from {self.view}"
        return [
            same_rows(
                "it holds the right lines",
                expected=self.lines(self.orders),
                found=snowflake.rows(desk, query),
                places=2,
            ),
            same_rows(
                "it follows later orders",
                expected=self.lines(self.orders + self.later),
                found=snowflake.rows(desk, query, after=[self.load(self.later)]),
                places=2,
            ),
            self.before.unchanged(desk),
        ]

    def create(self, old: str, new: str, desk: Desk) -> None:
        snowflake.sql(desk, self.statement().replace(old, new))

    def alternatives(self) -> list[Attempt]:
        floats = partial(self.create, "price_cents::int", "price_cents::float")
        return [Attempt("works out the amount as a float", apply=floats)]

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "leaves a missing quantity NULL",
                apply=partial(self.create, "::int, 1)", "::int, null)"),
                caught_by="it holds the right lines",
            ),
            Mistake(
                "makes a table",
                apply=partial(self.create, "create view", "create table"),
                caught_by="it follows later orders",
            ),
        ]
