from functools import cache, partial

from deskwork.apps import superset
from deskwork.apps.superset import courier, moves
from deskwork.apps.superset.contents import KEPT
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake

RIGHT = "the column is right for every shipment"
ELSEWHERE = "it is right on other data too"
# One more than any right value has, so that none lies on the edge between two roundings.
PLACES = 11


class AddCalculatedColumn(CourierTask):
    """Tests writing a row-level expression in the dataset editor, where one input is often NULL."""

    def draw(self) -> None:
        self.name = self.random.choice(["billed", "invoice_amount", "net_charge"])
        self.levy = self.random.randint(4, 19)
        self.factor = f"1.{self.levy:02}"
        self.expression = f"price * {self.factor} - COALESCE(discount, 0)"

    def furnish(self, desk: Desk) -> tuple[str, str]:
        superset.add_dataset(desk, self.database, "claims")
        return "/tablemodelview/list/", "shipments"

    def goal(self) -> str:
        return (
            f"In Superset, add a calculated column named {self.name} to the dataset shipments. It "
            f"is what a shipment is billed at: the price with a fuel levy of {self.levy}% on top, "
            "and then the discount taken off, which is an amount and which most shipments do not "
            "have. Do not round it. Change nothing else."
        )

    def steps(self) -> list[Step]:
        return [
            *moves.edit_dataset("shipments"),
            click('Open the "Calculated columns" tab.', Find("tab", "Calculated columns 0")),
            click('Click the "Add item" button.', Find("button", "Add item")),
            write(
                'Replace the name "<new column>" with {}.',
                self.name,
                Find("textbox", value="<new column>"),
            ),
            write(
                'Replace the text under "SQL expression" with {}.', self.expression, moves.EDITOR
            ),
            *moves.save_dataset(),
        ]

    def other_data(self) -> courier.Warehouse:
        """Its prices have eight decimals, so that even fine rounding shows. One bill is below 0."""
        other = super().other_data()
        for sent in other.shipments:
            sent["price"] = round(sent["price"] * 1.234567, 8)
        other.shipments[0]["discount"] = 90.5
        return other

    def billed(self, data: courier.Warehouse) -> list[tuple[int, float]]:
        return [
            (sent["shipment_id"], sent["price"] * (1 + self.levy / 100) - (sent["discount"] or 0))
            for sent in data.shipments
        ]

    def check(self, desk: Desk) -> list[Check]:
        found = cache(lambda: superset.query(desk, self.dataset, ["shipment_id", self.name]))
        other = self.other_data()
        same = partial(superset.same_values, places=PLACES, strict=True, kind="goal")
        return [
            same(RIGHT, expected=self.billed(self.data), found=found),
            same(ELSEWHERE, expected=self.billed(other), found=lambda: other.rerun(desk, found())),
            *self.guards(desk, but=[f"dataset shipments/columns/{self.name}"]),
        ]

    def add(self, desk: Desk, expression: str) -> None:
        superset.set_column(desk, self.dataset, self.name, expression)

    def mistakes(self) -> list[Mistake]:
        def with_a_first_try(desk: Desk) -> None:
            superset.set_column(desk, self.dataset, "levied", f"price * {self.factor}")
            self.add(desk, self.expression)

        wrong = {
            "forgets NULL": f"price * {self.factor} - discount",
            "discounts first": f"(price - COALESCE(discount, 0)) * {self.factor}",
            "gives text": f"CAST({self.expression} AS TEXT)",
        }
        return [
            *(
                Mistake(n, apply=partial(self.add, expression=e), caught_by=RIGHT)
                for n, e in wrong.items()
            ),
            Mistake("leaves a second column", apply=with_a_first_try, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        expression = f"price + price * {self.levy} / 100 - IFNULL(discount, 0)"
        return [Attempt("adds the levy as a term", apply=partial(self.add, expression=expression))]
