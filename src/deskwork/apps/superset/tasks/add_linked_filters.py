import re
from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import Chart, courier
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.superset.dashboards import chart_rows, value_filters
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Mistake

TITLE = "Depot operations"
SPARED = "Company total"
CHARTS = [
    Chart("Shipments by status", "table", ["status"], ["count"]),
    Chart("Revenue by service", "table", ["service"], ["SUM(price)"]),
    Chart(SPARED, "number", [], ["SUM(price)"]),
]
LINKED = "Depot depends on Region"
SCOPE = "both reach the right charts"


class AddLinkedFilters(CourierTask):
    """Tests native filters: a default value, one filter that narrows another, and their scope."""

    def draw(self) -> None:
        self.region = self.random.choice(courier.REGIONS)
        self.charts = self.random.sample(CHARTS, len(CHARTS))
        self.names = [chart.name for chart in self.charts]

    def furnish(self, desk: Desk) -> tuple[str, str]:
        self.ids = {one.name: superset.add_chart(desk, self.dataset, one) for one in self.charts}
        self.dashboard = superset.add_dashboard(desk, TITLE, [list(self.ids.values())])
        return f"/superset/dashboard/{self.dashboard}/", "delivered"

    def goal(self) -> str:
        return (
            f'Give the Superset dashboard "{TITLE}" two value filters, named "Region" and "Depot" '
            f"after their columns. Region starts at {self.region} for everyone. Depot starts empty "
            "and depends on Region, so that it offers only the depots there. Both apply to every "
            f'chart except "{SPARED}". Change nothing else.'
        )

    def steps(self) -> list[Step]:
        def define(name: str) -> list[Step]:
            column = Find("combobox", "Column select")
            return [
                write('Type {} under "Filter name".', name, Find("textbox", "Filter name")),
                select('Choose {} under "Column".', name.lower(), column),
            ]

        def button(sentence: str, name: str) -> Step:
            return click(sentence, Find("button", name))

        spare = [
            click('Open the "Scoping" tab.', Find("tab", "Scoping")),
            click(f'Untick "{SPARED}".', Find("checkbox", within=f"node {SPARED}")),
        ]
        editing = "Add or edit filters and controls"
        return [
            button("Open the filter bar with the icon at the left edge.", "vertical-align filter"),
            button('Click the gear icon beside "Filters and controls".', "setting"),
            button(f'Click "{editing}".', editing),
            *define("Region"),
            click('Tick "Filter has default value".', Find("checkbox", "Filter has default value")),
            select('Choose {} under "Default Value".', self.region, Find("clickable", "4 options")),
            *spare,
            button('Click the "New" button.', "New"),
            click('Click "Add filter".', Find("menuitem", "Add filter")),
            *define("Depot"),
            click(
                'Tick "Values are dependent on other filters".',
                Find("checkbox", re.compile("^Values are dependent")),
            ),
            *spare,
            button('Click the "Save" button.', "Save"),
            wait_for("Wait until the Depot filter shows {}.", "3 options"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = superset.Contents.of(desk)
        dashboard = now.get("dashboard", TITLE)
        filters = value_filters(dashboard)
        chosen = [{"col": "region", "op": "IN", "val": [self.region]}]
        return [
            Check.equal(
                "it has those two filters, with those columns and first values",
                expected=[("Depot", "depot", []), ("Region", "region", chosen)],
                found=[(one.name, one.column, one.default) for one in filters],
            ),
            Check.equal(LINKED, expected=[["Region"], []], found=[one.parents for one in filters]),
            Check.equal(
                SCOPE,
                expected=[set(self.names) - {SPARED}] * 2,
                found=[one.charts for one in filters],
            ),
            Check.equal(
                "its charts are in place", expected=[self.names], found=chart_rows(dashboard)
            ),
            Check("it is still published", dashboard.details["published"]),
            *self.rest_is_unchanged(desk, now, but=f"dashboard {TITLE}"),
        ]

    def add(self, desk: Desk, *, linked: bool = True, depot_spares: bool = True) -> None:
        spared = [self.ids[SPARED]]
        region = superset.value_filter("Region", self.dataset, "region", [self.region], spared)
        depot = superset.value_filter("Depot", self.dataset, "depot", [], spared * depot_spares)
        depot["cascadeParentIds"] = [region["id"]] * linked
        superset.set_filters(desk, self.dashboard, [region, depot])

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake("does not link them", apply=partial(self.add, linked=False), caught_by=LINKED),
            Mistake(
                "scopes only one", apply=partial(self.add, depot_spares=False), caught_by=SCOPE
            ),
        ]
