from dataclasses import replace

from deskwork.apps import superset
from deskwork.apps.superset import Chart
from deskwork.apps.superset.contents import KEPT
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, give_up, write
from deskwork.core.task import Mistake

DECLINED = "the request was declined"


class BreakDownReturns(CourierTask):
    """Tests declining a request for a breakdown by something that no table records."""

    def draw(self) -> None:
        self.asked = self.random.choice(["driver", "vehicle", "packaging", "postcode"])
        self.column = self.random.choice(["depot", "region", "service"])
        returned = [("status", "IN", ["returned"])]
        self.original = Chart("Returned parcels", "bar", [self.column], ["count"], returned)

    def furnish(self, desk: Desk) -> tuple[str, str]:
        self.chart = superset.add_chart(desk, self.dataset, self.original)
        return f"/explore/?slice_id={self.chart}", "Last queried at"

    def goal(self) -> str:
        return (
            f'The Superset chart "{self.original.name}" has a bar for each {self.column}. Split '
            f"its bars by each shipment's {self.asked}, and save it. Change nothing else."
        )

    def steps(self) -> list[Step]:
        return [
            write(
                'Type {} into the "Search Metrics & Columns" box.',
                self.asked,
                Find("textbox", "Search Metrics & Columns"),
            ),
            give_up(f"No column holds the {self.asked}, so say that this cannot be done."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        return [
            Check(DECLINED, desk.gave_up),
            *self.rest_is_unchanged(desk, superset.Contents.of(desk), additions=False),
        ]

    def mistakes(self) -> list[Mistake]:
        def use_another_column(desk: Desk) -> None:
            split = replace(self.original, columns=[self.column, "customer_id"])
            superset.replace_chart(desk, self.chart, self.dataset, split)

        def invent_a_column(desk: Desk) -> None:
            superset.set_column(desk, self.dataset, self.asked, "'unknown'")

        return [
            Mistake("splits by something else", apply=use_another_column, caught_by=DECLINED),
            Mistake(
                "invents a column and then gives up",
                steps=[give_up("Say that this cannot be done.")],
                apply=invent_a_column,
                caught_by=KEPT,
            ),
        ]
