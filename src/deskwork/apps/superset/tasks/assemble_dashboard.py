import json
import re
from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import Chart, courier
from deskwork.apps.superset.contents import KEPT, Item, well_formed
from deskwork.apps.superset.courier_task import SAME_CHARTS, CourierTask
from deskwork.apps.superset.dashboards import extras, shown_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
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
            "Give it no text, tabs or filters, and add or change nothing else."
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
        def dashboard() -> Item:
            return superset.Contents.of(desk).get("dashboard", self.title)

        def rows() -> list[list[str]]:
            with well_formed("the layout"):
                return [sorted(row) for row in shown_rows(dashboard())]

        def besides() -> list[str]:
            made = superset.Contents.of(desk).find("dashboard", self.title)
            with well_formed("the layout"):
                return extras(made) if made else []

        return [
            Check.equal(
                LAID_OUT, expected=[sorted(self.wanted)], found=rows, kind="goal", weight=3
            ),
            Check.equal(
                "it is published",
                expected=True,
                found=lambda: bool(dashboard().details["published"]),
                kind="goal",
            ),
            Check.equal("it holds nothing but charts", expected=[], found=besides, kind="guard"),
            # A chart's "Save" dialog can add it to a dashboard too.
            *self.guards(
                desk, but=[f"dashboard {self.title}"], resaved=dict.fromkeys(self.wanted, ())
            ),
        ]

    def save(self, desk: Desk, rows: list[list[str]], published: bool = True) -> int:
        ids = [[self.charts[name] for name in row] for row in rows]
        return superset.add_dashboard(desk, self.title, ids, published=published)

    def mistakes(self) -> list[Mistake]:
        def in_a_column(desk: Desk) -> None:
            path = f"dashboard/{self.save(desk, [self.wanted])}"
            layout = json.loads(superset.call(desk, path)["result"]["position_json"])
            row = layout["ROW-0"]
            layout["COLUMN-0"] = row | {"id": "COLUMN-0", "type": "COLUMN", "meta": {"width": 6}}
            row["children"] = ["COLUMN-0"]
            superset.call(desk, path, {"position_json": json.dumps(layout)}, "PUT")

        def twice(desk: Desk) -> None:
            self.save(desk, [self.wanted[:1]])
            self.save(desk, [self.wanted])

        def make_a_donut(desk: Desk) -> None:
            self.save(desk, [self.wanted])
            path = f"chart/{self.charts[f'{self.region}: service mix']}"
            settings = json.loads(superset.call(desk, path)["result"]["params"])
            superset.call(desk, path, {"params": json.dumps(settings | {"donut": True})}, "PUT")

        stacked = partial(self.save, rows=[[name] for name in self.wanted])
        draft = partial(self.save, rows=[self.wanted], published=False)
        return [
            Mistake("also makes the pie a donut", apply=make_a_donut, caught_by=SAME_CHARTS),
            Mistake("puts one below the other", apply=stacked, caught_by=LAID_OUT),
            Mistake("stacks them in a column of one row", apply=in_a_column, caught_by=LAID_OUT),
            Mistake("leaves it a draft", apply=draft, caught_by="it is published"),
            Mistake("leaves a first try of the same name", apply=twice, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_the_charts(desk: Desk) -> None:
            made = superset.call(
                desk, "dashboard/", {"dashboard_title": self.title, "published": True}
            )
            for name in self.wanted:
                path = f"chart/{self.charts[name]}"
                settings = json.loads(superset.call(desk, path)["result"]["params"])
                added = {"dashboards": [made["id"]]}
                superset.call(desk, path, added | {"params": json.dumps(settings | added)}, "PUT")

        return [
            Attempt("saves each chart to it, and lets Superset lay them out", apply=from_the_charts)
        ]
