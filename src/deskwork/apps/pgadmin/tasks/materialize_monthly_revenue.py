from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from random import Random

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DIALOG = "Create - Materialized View"
SPLITS = {"city": "customer", "category": "product"}
RIGHT = "it holds the right revenue"
FOLLOWS = "a refresh is right on other data"


class MaterializeMonthlyRevenue(Task):
    """Tests a materialized view's query, in a dialog that leaves the view empty by default."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.column = self.random.choice(list(SPLITS))
        self.left_out = self.random.choice(["cancelled", "returned"])
        self.view = f"monthly_revenue_by_{self.column}"
        # Sales on both sides of a month's end, and a month whose only order is left out.
        last, first, alone = self.tables["orders"][:3]
        last |= {"ordered_on": "2025-03-31", "status": "delivered", "discount_percent": None}
        first |= {"ordered_on": "2025-04-01", "status": "shipped", "discount_percent": 15}
        alone |= {"ordered_on": "2025-07-01", "status": self.left_out}

    def prepare(self, desk: Desk) -> None:
        self.before = pgadmin.open_wholesaler(desk, self.tables)

    def goal(self) -> str:
        return (
            f"In pgAdmin, create the materialized view public.{self.view}, filled and ready to "
            f"query. It has a row for each month and {SPLITS[self.column]} {self.column} with "
            f"sales, and three columns: month (its first day, as a date or a timestamp), "
            f"{self.column} and revenue. An order's revenue is its quantity times the product's "
            "price, less the order's discount, and is not rounded. Count the orders of any status "
            f"but {self.left_out}. A refresh must keep it right when the tables' rows change. "
            "Change nothing else."
        )

    def query(self) -> str:
        return (
            f"select date_trunc('month', ordered_on)::date as month, {self.column},\n"
            "  sum(quantity * price * (100 - coalesce(discount_percent, 0)) / 100) as revenue\n"
            "from orders join customers using (customer_id) join products using (sku)\n"
            f"where status <> '{self.left_out}'\n"
            "group by 1, 2"
        )

    def steps(self) -> list[Step]:
        return [
            moves.connect(),
            *moves.menu("Materialized Views", "Create", "Materialized View..."),
            write('Type {} in the "Name" field.', self.view, Find("textbox", "Name")),
            moves.tab("Definition", DIALOG),
            click('Turn on the "With data?" switch.', Find("switch", "With data?")),
            moves.tab("Code", DIALOG),
            write("Type {} in the editor.", self.query(), Find("textbox", "Code editor")),
            moves.save(),
            wait_for("Wait until the Object Explorer shows {}.", "Materialized Views (1)"),
        ]

    def revenue(self, tables: dict[str, wholesaler.Rows]) -> wholesaler.Rows:
        products = {row["sku"]: row for row in tables["products"]}
        customers = {row["customer_id"]: row for row in tables["customers"]}
        totals: dict[tuple[date, str], Decimal] = {}
        for order in tables["orders"]:
            sale = order | products[order["sku"]] | customers[order["customer_id"]]
            if sale["status"] != self.left_out:
                key = (date.fromisoformat(sale["ordered_on"]).replace(day=1), sale[self.column])
                full = sale["quantity"] * Decimal(str(sale["price"]))
                share = Decimal(100 - (sale["discount_percent"] or 0)) / 100
                totals[key] = totals.get(key, 0) + full * share
        return [{"month": m, self.column: s, "revenue": total} for (m, s), total in totals.items()]

    def other_tables(self) -> dict[str, wholesaler.Rows]:
        """Data that the agent never saw, with new values in every column that counts."""
        random = Random(f"{self.id}:{self.seed}:other")
        tables = wholesaler.tables(random, orders=400)
        tables["customers"][0]["city"], tables["products"][0]["category"] = "Lyon", "saddles"
        ids = {row["customer_id"]: 7**place % 9973 for place, row in enumerate(tables["customers"])}
        for row in tables["customers"] + tables["orders"]:
            row["customer_id"] = ids[row["customer_id"]]
        for place, order in enumerate(tables["orders"], 1):
            day = date(random.choice([1995, 2025, 2060]), 1, 1) + timedelta(random.randrange(365))
            # Some keep one of today's ids, so a view cannot take an old order to be settled.
            number = place**3 if place % 2 else order["order_id"]
            order |= {"order_id": number, "ordered_on": str(day)}
        large, twin, alike, free, paid, partly, *_ = tables["orders"]
        # Other statuses, which begin or end like the one that is left out.
        alike["status"], partly["status"] = f"{self.left_out} in part", f"partly {self.left_out}"
        # With a paid order beside it, the free one leaves no doubt that its month has sales.
        paid["status"] = "delivered"
        free |= paid | {"order_id": free["order_id"], "discount_percent": 100}
        product = tables["products"][0]
        product["price"] = 1249.99
        large |= {"sku": product["sku"], "quantity": 250, "discount_percent": 33}
        large |= {"status": "invoiced", "ordered_on": "2025-12-31"}
        twin |= large | {"order_id": twin["order_id"]}
        # Over 1,200 rows for the view, so that a LIMIT left from exploring cuts some off.
        for number in range(10_000, 10_100):
            customer, sku = {"customer_id": number}, {"sku": f"NEW-{number}"}
            tables["customers"].append(tables["customers"][0] | customer | {"city": f"C{number}"})
            tables["products"].append(product | sku | {"category": f"kind {number}"})
            for month in range(1, 13):
                sale = {"order_id": number * 10_000 + month, "ordered_on": f"2026-{month:02}-15"}
                tables["orders"].append(paid | customer | sku | sale)
        return tables

    def check(self, desk: Desk) -> list[Check]:
        view, other = f"public.{self.view}", self.other_tables()
        refresh = [
            *(f"delete from {name}" for name in reversed(other)),
            *(postgres.inserting(name, rows) for name, rows in other.items()),
            f"refresh materialized view {view}",
        ]

        def holds(name: str, tables: dict[str, wholesaler.Rows], after: str = "") -> Check:
            return same_rows(
                name,
                expected=self.revenue(tables),
                found=lambda: postgres.typed_rows(desk, f"table {view}", after=after),
                strict=True,
                kind="goal",
            )

        return [
            holds(RIGHT, self.tables),
            holds(FOLLOWS, other, ";\n".join(refresh)),
            self.before.unchanged(desk, but=postgres.parts_of(desk, self.view), kind="guard"),
        ]

    def create(self, query: str, desk: Desk) -> None:
        postgres.sql(desk, f"create materialized view {self.view} as {query}")

    def alternatives(self) -> list[Attempt]:
        query = self.query().replace("::date", "").replace("* price", "* price::float")
        indexed = f"{query}; create unique index on {self.view} (month, {self.column})"
        return [
            Attempt("uses timestamps, floats and an index", apply=partial(self.create, indexed))
        ]

    def mistakes(self) -> list[Mistake]:
        query, month = self.query(), "date_trunc('month', ordered_on)::date"
        this_year = "make_date(2025, extract(month from ordered_on)::int, 1)"
        alike = "distinct on (customer_id, sku, quantity, ordered_on) *"
        merged = query.replace("from orders", f"from (select {alike} from orders) o")
        wrong = [
            ("loses the orders without a discount", query.replace(", 0))", ", null))"), RIGHT),
            ("leaves it unfilled", f"{query} with no data", RIGHT),
            ("has the month as text", query.replace(month, f"{month}::text"), RIGHT),
            ("takes every order to be of this year", query.replace(month, this_year), FOLLOWS),
            ("keeps a limit on its rows", f"{query} order by 1, 2 limit 1000", FOLLOWS),
            ("takes two like orders for one", merged, FOLLOWS),
            ("matches the end of the status", query.replace("<> '", "not like '%"), FOLLOWS),
        ]
        return [
            Mistake(name, apply=partial(self.create, each), caught_by=check)
            for name, each, check in wrong
        ]
