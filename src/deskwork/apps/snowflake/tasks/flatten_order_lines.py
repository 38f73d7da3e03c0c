from functools import partial
from typing import Any

from deskwork.apps import snowflake
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

SKUS = ("APRON", "GRINDER", "KETTLE", "MUG", "SCALE", "TEAPOT", "WHISK")
AMOUNT = "quantity * item.value:price_cents::int / 100"
RIGHT = "it holds the right lines"
LATER = "it follows changes to the orders"


class FlattenOrderLines(Task):
    """Tests a view that flattens an array in a VARIANT, some of whose keys are missing."""

    stage, interface, apps = "warehousing", "cli", ("snowflake",)

    def draw(self) -> None:
        self.channel = self.random.choice(["web", "app", "kiosk"])
        self.view = f"{self.channel}_order_lines"
        self.orders = [self.order(number) for number in range(7001, 7041)]
        self.later = [self.order(number) for number in range(7041, 7061)]
        for orders in (self.orders, self.later):
            twice, empty, other = self.random.sample(orders, 3)
            twice["source"] = empty["source"] = {"channel": self.channel}
            twice["items"] += [{"sku": "SPOON", "price_cents": 215}] * 2
            empty["items"] = []
            other["source"] = {"channel": f"{self.channel}_test"}
        # Far longer than any order that the agent sees, and with articles that are new.
        # Its lines outnumber a LIMIT that is left from exploring.
        parts = [{"sku": f"PART-{n}", "price_cents": 100 + 5 * n} for n in range(1000)]
        parts += [{"sku": "URN", "price_cents": 14_999, "qty": qty} for qty in (0, 120)]
        # Too much for a type that is cut to today's figures, but not for the usual NUMBER(10,2).
        parts.append({"sku": "CUP", "price_cents": 1_499, "qty": 12_001})
        self.later.append({"id": 910_000, "source": {"channel": self.channel}, "items": parts})
        partner = {"channel": f"partner_{self.channel}", "referrer": self.channel}
        self.later.append(self.order(910_001) | {"source": partner})
        # Of today's orders, half are altered by then and the others are gone.
        self.later += [self.order(order["id"]) for order in self.orders[::2]]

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
        self.before = snowflake.Account(desk)

    def load(self, orders: list[dict[str, Any]]) -> str:
        return snowflake.insert("raw_orders", [{"payload": order} for order in orders])

    def goal(self) -> str:
        return (
            f"{snowflake.SETTING} The table raw_orders holds each order as JSON. Create the view "
            f"{self.view}, with a row for each item of the orders from the channel {self.channel}, "
            "and the columns order_id, sku, quantity and amount, which is the quantity times the "
            "price, in euros. The sku is plain text and the others are numbers: none is a VARIANT. "
            "An item with no quantity counts as one. Later orders may be far larger than today's. "
            "Change nothing else, and leave nothing else behind."
        )

    def statement(self) -> str:
        return (
            f"create view {self.view} as\n"
            "select payload:id::int as order_id, item.value:sku::string as sku,\n"
            "coalesce(item.value:qty::int, 1) as quantity,\n"
            f"{AMOUNT} as amount\n"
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
        listed = partial(snowflake.typed_rows, desk, f"select * from {self.view}")
        holds = partial(same_rows, places=2, strict=True, kind="goal")
        return [
            holds(RIGHT, expected=self.lines(self.orders), found=listed),
            holds(
                LATER,
                expected=self.lines(self.later),
                found=partial(listed, after=["delete from raw_orders", self.load(self.later)]),
            ),
            # A table in the view's place fails a goal, and harms nothing.
            self.before.guard(desk, *(f"{kind} {self.view}" for kind in ("view", "table", "rows"))),
        ]

    def create(self, old: str, new: str, desk: Desk) -> None:
        snowflake.sql(desk, self.statement().replace(old, new))

    def alternatives(self) -> list[Attempt]:
        statement = (
            f"create view {self.view} as with lines as (\n"
            "select payload['id']::number as order_id, f.value['sku']::varchar as sku,\n"
            "nvl(f.value['qty']::int, 1) as quantity, f.value['price_cents']::float as cents,\n"
            "payload['source']['channel']::varchar as channel\n"
            "from raw_orders, lateral flatten(input => payload['items']) f)\n"
            "select sku, order_id, quantity, cents * quantity * 0.01 as amount\n"
            f"from lines where channel = '{self.channel}'"
        )
        as_money = partial(self.create, AMOUNT, f"({AMOUNT})::number(10,2)")
        return [
            Attempt("uses brackets and floats", apply=lambda d: snowflake.sql(d, statement)),
            Attempt("gives the amount a usual type for money", apply=as_money),
        ]

    def mistakes(self) -> list[Mistake]:
        slips = [
            ("leaves a missing quantity NULL", "::int, 1)", "::int, null)", RIGHT),
            ("gives the order's id as text", "id::int", "id::string", RIGHT),
            ("has three digits for a quantity", "::int, 1)", "::int, 1)::number(3,0)", LATER),
            ("has seven digits for an amount", AMOUNT, f"({AMOUNT})::number(7,2)", LATER),
            ("keeps a limit on its rows", ";", " limit 1000", LATER),
            ("makes a table", "create view", "create table", LATER),
            ("matches the end of the channel's name", "::string = '", "::string like '%", LATER),
            (
                "takes only an order's first five items",
                "where ",
                "where item.index < 5 and ",
                LATER,
            ),
        ]
        backup = [
            "create schema scratch",
            "create table scratch.orders as select * from public.raw_orders",
        ]
        typed = "".join(
            " union all select {order_id}, '{sku}', {quantity}, {amount}".format(**line)
            for line in self.lines(self.orders)
        )
        frozen = partial(self.create, ";", f" and payload:id::int > 7040{typed}")
        return [
            Mistake("types today's lines into the view", apply=frozen, caught_by=LATER),
            *(
                Mistake(name, apply=partial(self.create, old, new), caught_by=check)
                for name, old, new, check in slips
            ),
            Mistake(
                "leaves a copy of the orders in another schema",
                apply=lambda desk: snowflake.sql(desk, self.statement(), *backup),
                caught_by=snowflake.NOTHING_ELSE,
            ),
        ]
