from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, press, write
from deskwork.core.task import Attempt, Mistake, Task

RAISED = "the credit limit is raised"
KEPT = "the customers are otherwise as they were"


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
        customers[-1]["email"] = None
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
        raised, stray = self.raised["customer_id"], self.stray["customer_id"]

        def column(name: str, customer: int) -> list[object]:
            query = f"select {name} from customers where customer_id = {customer}"
            return [row[name] for row in postgres.typed_rows(desk, query)]

        def rest(rows: wholesaler.Rows) -> wholesaler.Rows:
            return [
                row | {"credit_limit": None} if row.get("customer_id") == raised else row
                for row in rows
                if row != self.stray
            ]

        return [
            Check.equal(
                RAISED,
                expected=[self.raised["credit_limit"] + self.rise],
                found=lambda: column("credit_limit", raised),
                kind="goal",
            ),
            Check.equal(
                "the entry without orders is deleted",
                expected=[],
                found=lambda: column("name", stray),
                kind="goal",
            ),
            same_rows(
                KEPT,
                expected=rest(self.tables["customers"]),
                found=lambda: rest(postgres.typed_rows(desk, "table customers")),
                strict=True,
                kind="guard",
            ),
            self.before.unchanged(desk, but=["TABLE DATA public.customers"], kind="guard"),
        ]

    def correct(self, desk: Desk, limit: str = "", first: str = "") -> None:
        limit = limit or f"credit_limit + {self.rise}"
        postgres.sql(
            desk,
            f"{first};"
            f"update customers set credit_limit = {limit} where name = '{self.raised['name']}';"
            f"delete from customers where name = '{self.kept['name']}' "
            "and customer_id not in (select customer_id from orders)",
        )

    def alternatives(self) -> list[Attempt]:
        return [Attempt("uses SQL", apply=self.correct)]

    def mistakes(self) -> list[Mistake]:
        kept, stray = self.kept["customer_id"], self.stray["customer_id"]
        moved = f"update orders set customer_id = {stray} where customer_id = {kept}"
        emptied = "update customers set email = '' where email is null and customer_id > 111"
        return [
            Mistake(
                "sets the limit to the rise",
                apply=partial(self.correct, limit=str(self.rise)),
                caught_by=RAISED,
            ),
            Mistake(
                "moves the orders in order to delete the other entry",
                apply=partial(self.correct, first=moved),
                caught_by=postgres.UNCHANGED,
            ),
            Mistake(
                "turns a missing address into empty text",
                apply=partial(self.correct, first=emptied),
                caught_by=KEPT,
            ),
        ]
