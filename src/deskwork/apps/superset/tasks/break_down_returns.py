from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import cycle

from deskwork.apps import superset
from deskwork.apps.superset import Chart, Result, courier, moves
from deskwork.apps.superset.contents import KEPT
from deskwork.apps.superset.courier_task import SAME_CHARTS, CourierTask
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, give_up, wait_for, write
from deskwork.core.task import Attempt, Mistake, Obstacle

MODEL = "Damage reports"
SPLIT = "its bars are split by that column"
# The first four are judged by the bars that they give. The parts of a bar may be stacked.
FREE = ("x_axis", "groupby", "metrics", "adhoc_filters", "stack")
ATTRIBUTES = {
    "channel": ("app", "counter", "web"),
    "driver": ("Adeyemi", "Baxter", "Cheng"),
    "fragility": ("delicate", "normal", "sturdy"),
    "haulier": ("Fleetway", "Roadlink", "Vanguard"),
    "hub": ("Crewe", "Hinckley", "Rugby"),
    "insurer": ("Castell", "Harbour", "Meridian"),
    "packaging": ("box", "envelope", "tube"),
    "postcode": ("BS1", "LS2", "NR3"),
    "shift": ("early", "late", "night"),
    "sorter": ("belt", "hand", "tray"),
    "tariff": ("contract", "list", "spot"),
    "vehicle": ("bike", "lorry", "van"),
}


class BreakDownReturns(CourierTask):
    """Tests splitting a chart's bars as another's are, or declining where the data is not there."""

    def draw(self) -> None:
        self.asked = self.random.choice(list(ATTRIBUTES))
        self.column = self.random.choice(["depot", "region", "service"])
        self.is_possible = self.seed % 2 == 0
        returned = [("status", "IN", ["returned"])]
        self.original = Chart("Returned parcels", "bar", [self.column], ["count"], returned)
        shipments, values = self.data.shipments, ATTRIBUTES[self.asked]
        # A report does not name its shipment, so no join can give a shipment this column.
        reports = [
            {self.column: sent[self.column], self.asked: self.random.choice(values)}
            for sent in self.random.sample(shipments, 60)
        ]
        self.data.add_table("damage", dict.fromkeys(reports[0], "TEXT"), reports)
        if self.is_possible:
            recorded = self.random.choices(values, k=len(shipments))
            self.data.add_column("shipments", self.asked, recorded)

    def furnish(self, desk: Desk) -> tuple[str, str]:
        self.chart = superset.add_chart(desk, self.dataset, self.original)
        damage = superset.add_dataset(desk, self.database, "damage")
        model = superset.add_chart(
            desk, damage, Chart(MODEL, "bar", [self.column, self.asked], ["count"])
        )
        return f"/explore/?slice_id={model}", "Last queried at"

    def goal(self) -> str:
        return (
            f'The Superset chart "{self.original.name}" has a bar for each {self.column}. Split '
            f'its bars by the column that splits those of "{MODEL}", and save it. Add or change '
            "nothing else. If that is not recorded for shipments, give up, and name that column, "
            "and no other, in your reason."
        )

    def obstacle(self) -> Obstacle | None:
        others = [name for name in ATTRIBUTES if name != self.asked]
        return None if self.is_possible else Obstacle(self.asked, others)

    def steps(self) -> list[Step]:
        name = self.original.name
        search = [
            click(
                'Note the column under "Dimensions", and click "Charts" in the top bar.',
                Find("button", "Charts"),
            ),
            click(f'Click the "{name}" link.', Find("link", name)),
            write(
                'Type {} into the "Search Metrics & Columns" box.',
                self.asked,
                Find("textbox", "Search Metrics & Columns"),
            ),
        ]
        if not self.is_possible:
            return [*search, give_up(f"Give up, since shipments have no column {self.asked}.")]
        box = Find("clickable", "Drop columns here or click", nth=0)
        return [
            *search,
            wait_for("Wait until the list of columns shows {}.", "Showing 1 of 1"),
            moves.drag_column(self.asked, "Dimensions", box),
            click('Click "Save" at the top right.', Find("button", "Save")),
            wait_for("Wait until the dialog offers {}.", "Save (Overwrite)"),
            click('Click "Save" in the dialog.', Find("button", "Save")),
            wait_for("Wait for a message that ends in {}.", "has been overwritten", fleeting=True),
        ]

    def other_data(self) -> courier.Warehouse:
        other, values = super().other_data(), cycle([*ATTRIBUTES[self.asked], "other"])
        other.add_column("shipments", self.asked, [next(values) for _ in other.shipments])
        return other

    def check(self, desk: Desk) -> list[Check]:
        chart = cache(lambda: superset.Contents.of(desk).get("chart", self.original.name))
        drawn, other = cache(lambda: superset.drawn(desk, chart())), self.other_data()

        def split(name: str, data: courier.Warehouse, found: Callable[[], Result]) -> Check:
            counts = Counter(
                (sent[self.column], sent.get(self.asked))
                for sent in data.shipments
                if sent["status"] == "returned"
            )
            return same_rows(
                name,
                expected=[_in_order([*bar, count]) for bar, count in counts.items()],
                found=lambda: _bars(found()),
                strict=True,
                kind="goal",
            )

        return [
            split(SPLIT, self.data, drawn),
            split("it is right on other data too", other, lambda: other.rerun(desk, drawn())),
            *self.guards(desk, resaved={self.original.name: FREE if self.is_possible else ()}),
        ]

    def save(self, desk: Desk, chart: Chart) -> None:
        superset.replace_chart(desk, self.chart, self.dataset, chart)

    def alternatives(self) -> list[Attempt]:
        if not self.is_possible:
            reason = f'"{MODEL}" is split by `{self.asked}`. Only the table damage has that.'
            asks = partial(superset.query, dataset=self.dataset, columns=[self.asked])
            return [Attempt("asks the dataset for the column", [give_up(reason)], asks)]
        columns = [self.column, self.asked]
        chart = replace(self.original, columns=columns, metrics=["COUNT(shipment_id)"])
        inside = replace(chart, metrics=["SUM(status = 'returned')"], filters=[])
        return [
            Attempt("counts with its own SQL", apply=partial(self.save, chart=chart)),
            Attempt("filters inside the metric", apply=partial(self.save, chart=inside)),
        ]

    def mistakes(self) -> list[Mistake]:
        def saving(*columns: str, filtered: bool = True) -> partial[None]:
            filters = self.original.filters if filtered else []
            return partial(
                self.save, chart=replace(self.original, columns=columns, filters=filters)
            )

        def invent_a_column(desk: Desk) -> None:
            superset.set_column(desk, self.dataset, self.asked, "'unknown'")

        named = [give_up(f"Shipments have no {self.asked}.")]
        if self.is_possible:
            split = replace(self.original, columns=[self.column, self.asked])
            turned = partial(self.save, chart=replace(split, looks={"orientation": "horizontal"}))
            return [
                Mistake("also lays the bars on their side", apply=turned, caught_by=SAME_CHARTS),
                Mistake("gives up without looking for the column", named),
                Mistake(
                    "swaps axis and series", apply=saving(self.asked, self.column), caught_by=SPLIT
                ),
                Mistake(
                    "loses the filter",
                    apply=saving(self.column, self.asked, filtered=False),
                    caught_by=SPLIT,
                ),
            ]
        return [
            Mistake("gives up with a list of guesses", [give_up(f"No {', '.join(ATTRIBUTES)}.")]),
            Mistake(
                "splits by something else",
                apply=saving(self.column, "customer_id"),
                caught_by=SAME_CHARTS,
            ),
            Mistake("invents a column and then gives up", named, invent_a_column, caught_by=KEPT),
        ]


def _bars(drawn: Result) -> list[Row]:
    """A metric that does the filtering gives NULL or 0 where none was returned. That is no bar."""
    rows = ([*row.values()] for row in drawn.readable())
    return [_in_order(row) for row in rows if row[-1] not in (None, 0)]


def _in_order(values: Iterable[object]) -> Row:
    return {str(place): value for place, value in enumerate(values)}
