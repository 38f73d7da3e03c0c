from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, write
from deskwork.core.task import Mistake, Task


class CorrectCustomers(Task):
    """Tests editing and deleting rows in the data grid, whose changes have to be saved."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        customers = self.tables["customers"]
        # These rows are in sight when the grid opens.
        self.raised, self.kept, self.stray = self.random.sample(customers[:11], 3)
        self.stray |= {column: self.kept[column] for column in ("name", "city", "email")}
        for order in self.tables["orders"]:
            if order["customer_id"] == self.stray["customer_id"]:
                order["customer_id"] = self.kept["customer_id"]
        self.rise = self.random.randrange(250, 2000, 250)

    def prepare(self, desk: Desk) -> None:
        self.before = pgadmin.open_wholesaler(desk, self.tables)

    def goal(self) -> str:
        return (
            f"Make two corrections to the table customers in pgAdmin. Raise the credit limit of "
            f"{self.raised['name']} by {self.rise}. And {self.kept['name']} was entered twice: "
            "delete the entry that has no orders. Change nothing else."
        )

    def steps(self) -> list[Step]:
        name, limit = self.raised["name"], self.raised["credit_limit"]
        stray = self.stray["customer_id"]
        return [
            moves.connect(),
            click('Click "customers" in the Object Explorer.', moves.node("customers")),
            click(
                'Click the "All Rows" button above the tree, a grid.', Find("button", "All Rows")
            ),
            click(
                f'Double-click the "credit_limit" cell in the row for "{name}".',
                Find("gridcell", str(limit), within=name),
                count=2,
            ),
            write("Type {}.", str(limit + self.rise), Find("textbox", state="focused")),
            press("Press {}.", "Enter"),
            click(
                f"Click the row number to the left of customer {stray}, which has no orders.",
                Find(name=str(stray - 100), within=f"{stray} {self.stray['name']}"),
            ),
            click('Click the "Delete" button above the rows, a bin.', Find("button", "Delete")),
            click('Click the "Save Data Changes" button.', Find("button", "Save Data Changes")),
        ]

    def check(self, desk: Desk) -> list[Check]:
        corrected = self.raised | {"credit_limit": self.raised["credit_limit"] + self.rise}
        others = [row for row in self.tables["customers"] if row not in (self.raised, self.stray)]
        return [
            same_rows(
                "the customers are as asked",
                expected=[corrected, *others],
                found=postgres.rows(desk, "table customers"),
            ),
            self.before.unchanged(desk, but=["TABLE DATA public.customers"]),
        ]

    def mistakes(self) -> list[Mistake]:
        kept, stray = self.kept["customer_id"], self.stray["customer_id"]

        def correct(desk: Desk, limit: str, delete: int = stray) -> None:
            other = kept + stray - delete
            postgres.sql(
                desk,
                f"update customers set credit_limit = {limit} where name = '{self.raised['name']}';"
                f"update orders set customer_id = {other} where customer_id = {delete};"
                f"delete from customers where customer_id = {delete}",
            )

        return [
            Mistake(
                "sets the limit to the rise",
                apply=partial(correct, limit=str(self.rise)),
                caught_by="the customers are as asked",
            ),
            Mistake(
                "moves the orders in order to delete the other entry",
                apply=partial(correct, limit=f"credit_limit + {self.rise}", delete=kept),
                caught_by=postgres.UNCHANGED,
            ),
        ]
