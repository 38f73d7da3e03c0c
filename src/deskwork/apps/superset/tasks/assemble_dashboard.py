import re
from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import Chart, courier
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.superset.dashboards import chart_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, drag, wait_for, write
from deskwork.core.task import Attempt, Mistake

LAID_OUT = "it has the two charts side by side"


class AssembleDashboard(CourierTask):
    """Tests laying out a dashboard by dragging charts, among others with like names."""

    def draw(self) -> None:
        self.region, self.rival = self.random.sample(courier.REGIONS, 2)
        self.title = f"{self.region} {self.random.choice(['review', 'briefing', 'scorecard'])}"
        self.wanted = [f"{self.region}: revenue by depot", f"{self.region}: service mix"]
        self.random.shuffle(self.wanted)

    def furnish(self, desk: Desk) -> tuple[str, str]:
        charts = []
        for region in sorted([self.region, self.rival]):
            only = [("region", "IN", [region])]
            charts += [
                Chart(f"{region}: revenue by depot", "bar", ["depot"], ["SUM(price)"], only),
                Chart(f"{region}: service mix", "pie", ["service"], ["count"], only),
            ]
        self.charts = {
            chart.name: superset.add_chart(desk, self.dataset, chart) for chart in charts
        }
        return "/dashboard/list/", "Bulk select"

    def goal(self) -> str:
        first, second = self.wanted
        return (
            f'In Superset, create and publish a dashboard named "{self.title}". It has just two of '
            f'the saved charts, side by side in one row in either order: "{first}" and "{second}". '
            "Change nothing else."
        )

    def steps(self) -> list[Step]:
        def card(name: str) -> Find:
            return Find("clickable", re.compile(f"^{name} Viz type"))

        first, second = self.wanted
        return [
            click('Click the "+ Dashboard" button.', Find("button", "Dashboard")),
            write(
                'Replace "[ untitled dashboard ]" with {}.',
                self.title,
                Find("textbox", "Dashboard title"),
            ),
            drag(
                f'Drag the card "{first}" from the right onto the empty dashboard.',
                card(first),
                Find("dropzone"),
            ),
            drag(
                f'Drag the card "{second}" to the free space at the right of the first chart.',
                card(second),
                Find("dropzone", nth=2),
            ),
            click('Click the "Save" button.', Find("button", "Save")),
            click('Click the "Draft" label to publish it.', Find("button", "Draft")),
            wait_for("Wait for the message {}.", "This dashboard is now published", fleeting=True),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = superset.Contents.of(desk)
        dashboard = now.get("dashboard", self.title)
        rows = [sorted(row) for row in chart_rows(dashboard)]
        return [
            Check.equal(LAID_OUT, expected=[sorted(self.wanted)], found=rows),
            Check("it is published", dashboard.details["published"]),
            *self.rest_is_unchanged(desk, now),
        ]

    def save(self, desk: Desk, rows: list[list[str]], published: bool = True) -> None:
        ids = [[self.charts[name] for name in row] for row in rows]
        superset.add_dashboard(desk, self.title, ids, published=published)

    def mistakes(self) -> list[Mistake]:
        stacked = partial(self.save, rows=[[name] for name in self.wanted])
        draft = partial(self.save, rows=[self.wanted], published=False)
        return [
            Mistake("puts one below the other", apply=stacked, caught_by=LAID_OUT),
            Mistake("leaves it a draft", apply=draft, caught_by="it is published"),
        ]

    def alternatives(self) -> list[Attempt]:
        return [Attempt("swaps the two", apply=partial(self.save, rows=[self.wanted[::-1]]))]
