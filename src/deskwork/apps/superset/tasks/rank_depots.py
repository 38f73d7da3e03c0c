from dataclasses import replace
from functools import cache, partial

from deskwork.apps import superset
from deskwork.apps.superset import Chart, courier, moves
from deskwork.apps.superset.charts import is_per_cent
from deskwork.apps.superset.contents import KEPT, Item, well_formed
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, scroll, write
from deskwork.core.task import Attempt, Mistake

ORIGINAL = Chart(
    "Revenue by depot", "table", ["depot"], ["SUM(price)"], [("status", "NOT IN", ["cancelled"])]
)
RIGHT = "it lists the right depots and amounts"
ELSEWHERE = "it is right on other data too"
NO_SHARES = "it has no column of percentages"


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
            f'Make a second Superset table chart from "{ORIGINAL.name}", named "{self.name}". It '
            "has the same two columns and no other. It counts revenue in the same way but only for "
            f"the service {self.service}, and lists just the {self.count} depots with the most, "
            "whichever they are when the data changes. Keep the original as it is, and add or "
            "change nothing else."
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

    def best(self, data: courier.Warehouse) -> list[tuple[float, str]]:
        sold = courier.grouped(data.shipments, "service")[self.service]
        depots = courier.grouped((sent for sent in sold if sent["status"] != "cancelled"), "depot")
        revenues = [(courier.total(group, "price"), depot) for depot, group in depots.items()]
        return sorted(revenues, reverse=True)[: self.count]

    def other_data(self) -> courier.Warehouse:
        """In it, the depots that the chart does not list today do well, and a new one best."""
        other, listed = super().other_data(), [depot for _, depot in self.best(self.data)]
        for sent in other.shipments:
            if sent["depot"] not in listed:
                sent["price"] *= 16 if sent["depot"] == courier.NEW_DEPOT else 4
        return other

    def check(self, desk: Desk) -> list[Check]:
        @cache
        def chart() -> Item:
            return superset.Contents.of(desk).get("chart", self.name)

        def shares() -> object:
            """The browser adds percentage metrics and applies formats. `drawn` does neither."""
            with well_formed("the chart"):
                settings = chart().details["settings"]
                looks = settings.get("column_config") or {}
                return settings.get("percent_metrics") or [
                    name
                    for row in found().rows[:1]
                    for name, value in row.items()
                    if isinstance(value, int | float)
                    and is_per_cent((looks.get(name) or {}).get("d3NumberFormat"))
                ]

        found, other = cache(lambda: superset.drawn(desk, chart())), self.other_data()
        same = partial(superset.same_values, strict=True, kind="goal", weight=2)
        return [
            Check.equal(
                "it is a table on the same dataset",
                expected=("table", self.dataset),
                found=lambda: (chart().details["type"], chart().details["dataset"]),
                kind="goal",
            ),
            Check.equal(NO_SHARES, expected=[], found=shares, kind="goal"),
            same(RIGHT, expected=self.best(self.data), found=found),
            same(ELSEWHERE, expected=self.best(other), found=lambda: other.rerun(desk, found())),
            *self.guards(desk, but=[f"chart {self.name}"], resaved={ORIGINAL.name: ()}),
        ]

    def narrowed(self, *filters: tuple[str, str, object]) -> Chart:
        service = ("service", "==", self.service)
        return replace(ORIGINAL, name=self.name, filters=[*filters, service], limit=self.count)

    def formatted(self, number_format: str) -> partial[None]:
        looks = {"column_config": {"SUM(price)": {"d3NumberFormat": number_format}}}
        return partial(self.save, chart=replace(self.narrowed(*ORIGINAL.filters), looks=looks))

    def save(self, desk: Desk, chart: Chart) -> None:
        superset.add_chart(desk, self.dataset, chart)

    def mistakes(self) -> list[Mistake]:
        def overwrite(desk: Desk) -> None:
            superset.replace_chart(desk, self.chart, self.dataset, self.narrowed(*ORIGINAL.filters))

        listed = ("depot", "IN", [depot for _, depot in self.best(self.data)])
        shares = replace(self.narrowed(*ORIGINAL.filters), looks={"percent_metrics": ["count"]})
        return [
            Mistake(
                "adds percentages", apply=partial(self.save, chart=shares), caught_by=NO_SHARES
            ),
            Mistake(
                "names today's best depots in a filter",
                apply=partial(self.save, chart=self.narrowed(*ORIGINAL.filters, listed)),
                caught_by=ELSEWHERE,
            ),
            Mistake("shows revenue as per cents", apply=self.formatted(".0%"), caught_by=NO_SHARES),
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

        def overwrite_and_restore(desk: Desk) -> None:
            narrowed = self.narrowed(*ORIGINAL.filters)
            # The browser writes out defaults such as these.
            restored = replace(ORIGINAL, looks={"show_cell_bars": True, "show_totals": False})
            for saved in (narrowed, restored):
                superset.replace_chart(desk, self.chart, self.dataset, saved)
            self.save(desk, narrowed)

        return [
            Attempt("filters inside the metric", apply=partial(self.save, chart=chart)),
            Attempt("shows revenue as money", apply=self.formatted("$,.2f")),
            Attempt("overwrites the original, and puts it back", apply=overwrite_and_restore),
        ]
