import re
from collections.abc import Callable
from functools import cache, partial

from deskwork.apps import superset
from deskwork.apps.superset import Chart, courier
from deskwork.apps.superset.charts import Json
from deskwork.apps.superset.contents import KEPT, well_formed
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.superset.dashboards import ValueFilter, value_filters
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Attempt, Mistake

TITLE = "Depot operations"
SPARED = "Company total"
CHARTS = [
    Chart("Shipments by status", "table", ["status"], ["count"]),
    Chart("Revenue by service", "table", ["service"], ["SUM(price)"]),
    Chart(SPARED, "number", [], ["SUM(price)"]),
]
LINKED = "Depot depends on Region"
SCOPE = "both reach the right charts"
DEPOT = "Depot offers the depots, and starts empty"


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
        @cache
        def filters() -> list[ValueFilter]:
            with well_formed("a filter"):
                return value_filters(superset.Contents.of(desk).get("dashboard", TITLE))

        def entries() -> int:
            with well_formed("a filter"):
                return len(superset.Contents.of(desk).get("dashboard", TITLE).details["filters"])

        def named(name: str) -> ValueFilter:
            for one in filters():
                if one.name == name:
                    return one
            raise UnreadableError(f'the dashboard has no filter named "{name}"')

        def setup(name: str) -> tuple[object, ...]:
            one = named(name)
            # A required filter that starts empty keeps the charts from loading.
            blocks = ["required"] * (one.is_required and not one.chosen)
            return one.dataset, one.column, one.default, one.chosen, [*one.limits, *blocks]

        def goal(name: str, expected: object, found: Callable[[], object]) -> Check:
            return Check.equal(name, expected=expected, found=found, kind="goal")

        condition = {"col": "region", "op": "IN", "val": [self.region]}
        region: object = (self.dataset, "region", [condition], [self.region], [])
        both, reached = ("Region", "Depot"), set(self.names) - {SPARED}
        return [
            goal(
                "Region offers the regions, and starts at its own", region, partial(setup, "Region")
            ),
            goal(DEPOT, (self.dataset, "depot", [], [], []), partial(setup, "Depot")),
            goal(LINKED, [[], ["Region"]], lambda: [named(name).parents for name in both]),
            goal(SCOPE, [reached, reached], lambda: [named(name).charts for name in both]),
            Check.that(
                "it has no third filter and no divider",
                lambda count: count <= len(both),
                expected="2 at most",
                found=entries,
                kind="guard",
            ),
            *self.guards(desk, but=[f"dashboard {TITLE}/native_filter_configuration"]),
        ]

    def add(
        self, desk: Desk, *, linked: bool = True, depot_spares: bool = True, **controls: bool
    ) -> None:
        superset.set_filters(desk, self.dashboard, self.filters(linked, depot_spares, **controls))

    def filters(
        self, linked: bool = True, depot_spares: bool = True, **controls: bool
    ) -> list[Json]:
        spared = [self.ids[SPARED]]
        region = superset.value_filter("Region", self.dataset, "region", [self.region], spared)
        depot = superset.value_filter("Depot", self.dataset, "depot", [], spared * depot_spares)
        depot["cascadeParentIds"] = [region["id"]] * linked
        depot["controlValues"] |= controls
        return [region, depot]

    def add_below(self, desk: Desk, roots: list[str]) -> None:
        scope = {"scope": {"rootPath": roots, "excluded": [self.ids[SPARED]]}}
        filters = [one | scope for one in reversed(self.filters(multiSelect=False))]
        superset.set_filters(desk, self.dashboard, filters)

    def alternatives(self) -> list[Attempt]:
        in_the_row = partial(self.add_below, roots=["ROW-0"])
        return [Attempt("scopes them to the row, and puts Depot first", apply=in_the_row)]

    def mistakes(self) -> list[Mistake]:
        def restyle(desk: Desk) -> None:
            self.add(desk)
            superset.call(desk, f"dashboard/{self.dashboard}", {"css": "* {color: red}"}, "PUT")

        def listed(desk: Desk) -> None:
            self.add_below(desk, roots=[f"CHART-{chart}" for chart in self.ids.values()])

        return [
            Mistake("makes the charts the roots of the scope", apply=listed, caught_by=SCOPE),
            Mistake("does not link them", apply=partial(self.add, linked=False), caught_by=LINKED),
            Mistake(
                "scopes only one", apply=partial(self.add, depot_spares=False), caught_by=SCOPE
            ),
            Mistake(
                "lets Depot choose its first value",
                apply=partial(self.add, defaultToFirstItem=True),
                caught_by=DEPOT,
            ),
            Mistake("also restyles the dashboard", apply=restyle, caught_by=KEPT),
        ]
