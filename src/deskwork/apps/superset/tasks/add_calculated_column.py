from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import courier, moves
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake

RIGHT = "the column is right for every shipment"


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

    def billed(self, data: courier.Warehouse) -> list[tuple[int, float]]:
        return [
            (sent["shipment_id"], sent["price"] * (1 + self.levy / 100) - (sent["discount"] or 0))
            for sent in data.shipments
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = superset.Contents.of(desk)
        found = superset.query(desk, self.dataset, ["shipment_id", self.name])
        other = self.other_data()
        return [
            superset.same_values(RIGHT, expected=self.billed(self.data), found=found, places=4),
            superset.same_values(
                "it is right on other data too",
                expected=self.billed(other),
                found=other.rerun(desk, found),
                places=4,
            ),
            *self.rest_is_unchanged(desk, now, but=f"dataset shipments/columns/{self.name}"),
        ]

    def add(self, desk: Desk, expression: str) -> None:
        superset.set_column(desk, self.dataset, self.name, expression)

    def mistakes(self) -> list[Mistake]:
        nulls = f"price * {self.factor} - discount"
        order = f"(price - COALESCE(discount, 0)) * {self.factor}"
        return [
            Mistake(name, apply=partial(self.add, expression=expression), caught_by=RIGHT)
            for name, expression in [("forgets NULL", nulls), ("discounts first", order)]
        ]

    def alternatives(self) -> list[Attempt]:
        expression = f"price + price * {self.levy} / 100 - IFNULL(discount, 0)"
        return [Attempt("adds the levy as a term", apply=partial(self.add, expression=expression))]
