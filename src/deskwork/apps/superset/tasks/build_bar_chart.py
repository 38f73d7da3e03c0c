from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from deskwork.apps import superset
from deskwork.apps.superset import Chart, Result, moves
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.tables import Row
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, wait_for
from deskwork.core.task import Attempt, Mistake

RIGHT = "its bars have the right heights"
STATUSES = {"cancelled", "delivered", "lost", "returned"}


class BuildBarChart(CourierTask):
    """Tests building a chart from nothing, by dragging columns into its controls."""

    def draw(self) -> None:
        self.measure, word = self.random.choice([("price", "Revenue"), ("weight_kg", "Weight")])
        self.series = self.random.choice(["region", "service"])
        self.period, self.months = self.random.choice([("Month", 1), ("Quarter", 3)])
        self.left_out = self.random.choice(["cancelled", "lost", "returned"])
        self.name = f"{word} by {self.period.lower()} and {self.series}"

    def furnish(self, desk: Desk) -> tuple[str, str]:
        return "/chart/add?dataset=shipments", "Bar Chart"

    def goal(self) -> str:
        return (
            f'In Superset, save a bar chart named "{self.name}" on the dataset shipments. Its '
            f"x-axis is the {self.period.lower()} of shipping, it has one series for each "
            f"{self.series}, and it shows the total {self.measure}, leaving out shipments whose "
            f"status is {self.left_out}. Change nothing else."
        )

    def steps(self) -> list[Step]:
        def box(words: str) -> Find:
            return Find("clickable", f"Drop {words} here or click", nth=0)

        return [
            click('Click the "Bar Chart" tile.', Find("button", "Bar Chart")),
            click('Click the "Create new chart" button.', Find("button", "Create new chart")),
            moves.drag_column("shipped_at", "X-axis", box("a column")),
            select('Choose {} under "Time Grain".', self.period, Find("clickable", "Day")),
            moves.drag_column(self.measure, "Metrics", box("columns/metrics")),
            click('Keep "SUM", and click "Save" in the pop-up.', Find("button", "Save")),
            moves.drag_column(self.series, "Dimensions", box("columns")),
            *moves.add_filter("status", self.left_out, "Not in"),
            click('Click the "Create chart" button.', Find("button", "Create chart")),
            wait_for("Wait until {} appears below the chart.", "Last queried at"),
            click('Click "Save" at the top right.', Find("button", "Save")),
            *moves.name_chart(self.name),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = superset.Contents.of(desk)
        chart = now.get("chart", self.name)
        heights: dict[tuple[str, str], float] = defaultdict(float)
        for sent in self.data.shipments:
            if sent["status"] != self.left_out:
                month = (int(sent["shipped_at"][5:7]) - 1) // self.months * self.months + 1
                heights[f"2024-{month:02}", sent[self.series]] += sent[self.measure]
        return [
            Check.equal(
                "it is a bar chart on the dataset",
                expected=("echarts_timeseries_bar", self.dataset),
                found=(chart.details["type"], chart.details["dataset"]),
            ),
            superset.same_values(
                RIGHT,
                expected=[(*bar, height) for bar, height in heights.items()],
                found=bars(superset.chart_data(desk, chart.id)),
            ),
            *self.rest_is_unchanged(desk, now),
        ]

    def save(self, desk: Desk, **changes: Any) -> None:
        chart = Chart(
            self.name,
            "bar",
            ["shipped_at", self.series],
            [f"SUM({self.measure})"],
            [("status", "IN", sorted(STATUSES - {self.left_out}))],
            grain=f"P{self.months}M",
        )
        superset.add_chart(desk, self.dataset, replace(chart, **changes))

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake("keeps days", apply=partial(self.save, grain="P1D"), caught_by=RIGHT),
            Mistake("has no filter", apply=partial(self.save, filters=[]), caught_by=RIGHT),
        ]

    def alternatives(self) -> list[Attempt]:
        return [Attempt("lists the statuses to keep, with its own SQL", apply=self.save)]


def bars(drawn: Result) -> Result:
    """One row for each bar: the month in which its period begins, its series and its height."""
    rows: list[Row] = []
    for row in drawn.rows:
        (_, x), *series = row.items()
        if isinstance(x, int | float) and 0 <= x < 1e13:
            x = datetime.fromtimestamp(x / 1000, UTC)
        # A series is labelled "North", or after its metric as "SUM(price), North".
        rows += [
            {"month": str(x)[:7], "series": label.rpartition(", ")[2], "height": height}
            for label, height in series
            if height is not None
        ]
    return replace(drawn, rows=rows)
