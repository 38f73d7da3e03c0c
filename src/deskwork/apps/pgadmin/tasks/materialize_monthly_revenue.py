from decimal import Decimal
from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DIALOG = "Create - Materialized View"
SPLITS = {"city": "customer", "category": "product"}


class MaterializeMonthlyRevenue(Task):
    """Tests a materialized view's query, in a dialog that leaves the view empty by default."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.column = self.random.choice(list(SPLITS))
        self.left_out = self.random.choice(["cancelled", "returned"])
        self.view = f"monthly_revenue_by_{self.column}"

    def prepare(self, desk: Desk) -> None:
        self.before = pgadmin.open_wholesaler(desk, self.tables)

    def goal(self) -> str:
        return (
            f"In pgAdmin, create the materialized view public.{self.view}, filled and ready to "
            f"query. It has a row for each month and {SPLITS[self.column]} {self.column} with "
            f"sales, and three columns: month (its first day), {self.column} and revenue. An "
            "order's revenue is its quantity times the product's price, less the order's "
            f"discount, and is not rounded. Leave out {self.left_out} orders. Change nothing else."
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

    def revenue(self, orders: wholesaler.Rows) -> wholesaler.Rows:
        products = {row["sku"]: row for row in self.tables["products"]}
        customers = {row["customer_id"]: row for row in self.tables["customers"]}
        totals: dict[tuple[str, str], Decimal] = {}
        for order in orders:
            sale = order | products[order["sku"]] | customers[order["customer_id"]]
            if sale["status"] != self.left_out:
                key = (f"{sale['ordered_on'][:7]}-01", sale[self.column])
                full = sale["quantity"] * Decimal(str(sale["price"]))
                share = Decimal(100 - (sale["discount_percent"] or 0)) / 100
                totals[key] = totals.get(key, 0) + full * share
        return [{"month": m, self.column: s, "revenue": total} for (m, s), total in totals.items()]

    def found(self, desk: Desk, after: str = "") -> wholesaler.Rows | None:
        rows = postgres.rows(desk, f"table public.{self.view}", after=after)
        # A month may be a timestamp at midnight.
        return rows and [r | {"month": str(r.get("month")).split("T00:00:00")[0]} for r in rows]

    def check(self, desk: Desk) -> list[Check]:
        orders = self.tables["orders"]
        refresh = (
            f"delete from orders where order_id % 3 = 0; refresh materialized view {self.view}"
        )
        return [
            same_rows(
                "it holds the right revenue", expected=self.revenue(orders), found=self.found(desk)
            ),
            same_rows(
                "a refresh follows the orders",
                expected=self.revenue([order for order in orders if order["order_id"] % 3]),
                found=self.found(desk, refresh),
            ),
            self.before.unchanged(desk, but=[f"MATERIALIZED VIEW *public.{self.view}"]),
        ]

    def create(self, query: str, desk: Desk) -> None:
        postgres.sql(desk, f"create materialized view {self.view} as {query}")

    def alternatives(self) -> list[Attempt]:
        query = self.query().replace("::date", "").replace("* price", "* price::float")
        return [Attempt("uses timestamps and floats", apply=partial(self.create, query))]

    def mistakes(self) -> list[Mistake]:
        naive = self.query().replace("coalesce(discount_percent, 0)", "discount_percent")
        figures = ", ".join(
            f"(date '{row['month']}', '{row[self.column]}', {row['revenue']})"
            for row in self.revenue(self.tables["orders"])
        )
        fixed = f"select * from (values {figures}) as t (month, {self.column}, revenue)"
        return [
            Mistake(
                "loses the orders without a discount",
                apply=partial(self.create, naive),
                caught_by="it holds the right revenue",
            ),
            Mistake(
                "leaves it unfilled",
                apply=partial(self.create, f"{self.query()} with no data"),
                caught_by="it holds the right revenue",
            ),
            Mistake(
                "writes today's figures into it",
                apply=partial(self.create, fixed),
                caught_by="a refresh follows the orders",
            ),
        ]
