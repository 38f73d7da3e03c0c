from dataclasses import replace
from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import Chart, courier, moves
from deskwork.apps.superset.contents import KEPT
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, scroll, write
from deskwork.core.task import Attempt, Mistake

ORIGINAL = Chart(
    "Revenue by depot", "table", ["depot"], ["SUM(price)"], [("status", "NOT IN", ["cancelled"])]
)
RIGHT = "it lists the right depots and amounts"


class RankDepots(CourierTask):
    """Tests narrowing a saved chart into a new one, when saving overwrites by default."""

    def draw(self) -> None:
        self.service = self.random.choice(courier.SERVICES)
        self.count = self.random.randint(3, 7)
        self.name = f"Top {self.count} depots for {self.service}"

    def furnish(self, desk: Desk) -> tuple[str, str]:
        self.chart = superset.add_chart(desk, self.dataset, ORIGINAL)
        return f"/explore/?slice_id={self.chart}", "Last queried at"

    def goal(self) -> str:
        return (
            f'Make a second Superset chart from "{ORIGINAL.name}", named "{self.name}". It counts '
            f"revenue in the same way but only for the service {self.service}, and lists just the "
            f"{self.count} depots with the most. Keep the original as it is, and change nothing "
            "else."
        )

    def steps(self) -> list[Step]:
        return [
            *moves.add_filter("service", self.service),
            scroll("Scroll down in the chart's controls.", 360, Find("button", "Filters")),
            write('Type {} under "Row limit".', str(self.count), Find("clickable", "1000")),
            click(f'Click "{self.count}" in the list.', Find(name=str(self.count))),
            click('Click "Save" at the top right.', Find("button", "Save")),
            click('Choose "Save as...".', Find("radio", "Save as...")),
            *moves.name_chart(self.name),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = superset.Contents.of(desk)
        sold = courier.grouped(self.data.shipments, "service")[self.service]
        depots = courier.grouped((sent for sent in sold if sent["status"] != "cancelled"), "depot")
        revenues = [(courier.total(group, "price"), depot) for depot, group in depots.items()]
        best = sorted(revenues, reverse=True)[: self.count]
        found = superset.chart_data(desk, now.get("chart", self.name).id)
        return [
            superset.same_values(RIGHT, expected=best, found=found),
            *self.rest_is_unchanged(desk, now),
        ]

    def narrowed(self, *filters: tuple[str, str, object]) -> Chart:
        service = ("service", "==", self.service)
        return replace(ORIGINAL, name=self.name, filters=[*filters, service], limit=self.count)

    def save(self, desk: Desk, chart: Chart) -> None:
        superset.add_chart(desk, self.dataset, chart)

    def mistakes(self) -> list[Mistake]:
        def overwrite(desk: Desk) -> None:
            superset.replace_chart(desk, self.chart, self.dataset, self.narrowed(*ORIGINAL.filters))

        return [
            Mistake("overwrites the original", apply=overwrite, caught_by=KEPT),
            Mistake(
                "loses the original's filter",
                apply=partial(self.save, chart=self.narrowed()),
                caught_by=RIGHT,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        summed = "SUM(CASE WHEN status <> 'cancelled' THEN price END)"
        chart = replace(self.narrowed(), metrics=[summed])
        return [Attempt("filters inside the metric", apply=partial(self.save, chart=chart))]
