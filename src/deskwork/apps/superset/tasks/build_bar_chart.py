import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from deskwork.apps import superset
from deskwork.apps.superset import Chart, Result, courier, moves
from deskwork.apps.superset.charts import is_per_cent
from deskwork.apps.superset.contents import KEPT, Item, well_formed
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, select, wait_for
from deskwork.core.task import Attempt, Mistake

RIGHT = "its bars have the right heights"
ELSEWHERE = "it is right on other data too"
STATUSES = {"cancelled", "delivered", "lost", "returned"}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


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
            f"status is {self.left_out}. It must stay right when the data changes, and keep each "
            f"year's {self.period.lower()}s apart. Add or change nothing else."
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

    def wanted(self, data: courier.Warehouse) -> list[Row]:
        heights: dict[tuple[str, str], float] = defaultdict(float)
        for sent in data.shipments:
            if sent["status"] != self.left_out:
                month = (int(sent["shipped_at"][5:7]) - 1) // self.months * self.months + 1
                period = f"{sent['shipped_at'][:4]}-{month:02}"
                heights[period, sent[self.series]] += sent[self.measure]
        return [{"month": m, "series": s, "height": h} for (m, s), h in heights.items()]

    def other_data(self) -> courier.Warehouse:
        """One bar is far higher than today's, so an axis that was cut to fit those is too short.

        There are also over 100 series, so a series limit drops some.
        """
        other = super().other_data()
        counted = next(sent for sent in other.shipments if sent["status"] != self.left_out)
        other.shipments += [
            counted | {"shipment_id": 200_000 + number, self.series: f"New {number}"}
            for number in range(100)
        ]
        counted[self.measure] += 250_000
        return other

    def check(self, desk: Desk) -> list[Check]:
        @cache
        def chart() -> Item:
            return superset.Contents.of(desk).get("chart", self.name)

        def places(rows: list[Row]) -> list[Row]:
            return [{"month": bar["month"], "series": bar["series"]} for bar in rows]

        def shown(result: Result) -> list[Row]:
            with well_formed("the chart's axis"):
                settings = chart().details["settings"]
                if is_per_cent(settings.get("y_axis_format")):
                    raise UnreadableError("its axis shows the totals as per cents")
                return uncut(bars(result, self.months), settings.get("y_axis_bounds"))

        drawn, other = cache(lambda: superset.drawn(desk, chart())), self.other_data()
        same = partial(same_rows, places=2, strict=True, kind="goal")
        return [
            Check.equal(
                "it is a bar chart on the dataset",
                expected=("echarts_timeseries_bar", self.dataset),
                found=lambda: (chart().details["type"], chart().details["dataset"]),
                kind="goal",
            ),
            same(
                "it has a bar for each period and series",
                expected=places(self.wanted(self.data)),
                found=lambda: places(bars(drawn(), self.months)),
            ),
            same(RIGHT, expected=self.wanted(self.data), found=lambda: shown(drawn())),
            same(
                ELSEWHERE,
                expected=self.wanted(other),
                found=lambda: shown(other.rerun(desk, drawn())),
            ),
            *self.guards(desk, but=[f"chart {self.name}"]),
        ]

    def save(self, desk: Desk, **changes: Any) -> int:
        chart = Chart(
            self.name,
            "bar",
            ["shipped_at", self.series],
            [f"SUM({self.measure})"],
            [("status", "NOT IN", [self.left_out])],
            grain=f"P{self.months}M",
        )
        return superset.add_chart(desk, self.dataset, replace(chart, **changes))

    def bounded(self, *bounds: object) -> partial[int]:
        return partial(self.save, looks={"truncateYAxis": True, "y_axis_bounds": bounds})

    def mistakes(self) -> list[Mistake]:
        def twice(desk: Desk) -> None:
            self.save(desk, filters=[])
            self.save(desk)

        unfiltered = partial(self.save, looks={"adhoc_filters": []})
        listed = partial(self.save, filters=[("status", "IN", sorted(STATUSES - {self.left_out}))])
        highest = max(float(str(bar["height"])) for bar in self.wanted(self.data))
        per_cents = partial(self.save, looks={"y_axis_format": ",.1%"})
        limited = partial(self.save, looks={"limit": 100})
        return [
            Mistake("limits the number of series", apply=limited, caught_by=ELSEWHERE),
            Mistake("labels the axis in per cents", apply=per_cents, caught_by=RIGHT),
            Mistake("cuts the bars off", apply=self.bounded(0, 10), caught_by=RIGHT),
            Mistake("fits the axis to today", apply=self.bounded(0, highest), caught_by=ELSEWHERE),
            Mistake("lists today's other statuses", apply=listed, caught_by=ELSEWHERE),
            Mistake("keeps days", apply=partial(self.save, grain="P1D"), caught_by=RIGHT),
            Mistake("has the filter only in its saved query", apply=unfiltered, caught_by=RIGHT),
            Mistake(
                "draws shares",
                apply=partial(self.save, looks={"contributionMode": "row"}),
                caught_by=RIGHT,
            ),
            Mistake("leaves a first try of the same name", apply=twice, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def settings_alone(desk: Desk) -> None:
            clause = f"status <> '{self.left_out}'"
            free = {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": clause}
            chart = self.save(desk, looks={"adhoc_filters": [free]})
            superset.call(desk, f"chart/{chart}", {"query_context": None}, "PUT")

        month = "strftime('%m', shipped_at)"
        label = f"'Q' || (({month} + 2) / 3)" if self.months == 3 else month
        sql = f"{label} || ' ' || strftime('%Y', shipped_at)"
        axis = {"expressionType": "SQL", "label": "period", "sqlExpression": sql}
        summed = f"SUM(CASE WHEN status <> '{self.left_out}' THEN {self.measure} END)"
        inside = partial(self.save, metrics=[summed], filters=[])
        return [
            Attempt("filters inside the metric", apply=inside),
            Attempt("filters with its own SQL, and saves no query", apply=settings_alone),
            Attempt("starts the axis at 0", apply=self.bounded(0, None)),
            Attempt("names the periods itself", apply=partial(self.save, looks={"x_axis": axis})),
        ]


def bars(drawn: Result, months: int) -> list[Row]:
    """One row for each bar: the month in which its period begins, its series and its height."""
    rows: list[Row] = []
    for row in drawn.readable():
        if len(row) != 3:
            raise UnreadableError(f"it has {', '.join(row)}, not an axis, a series and a metric")
        x, series, height = row.values()
        # A metric that does the filtering gives NULL or 0 where all is left out. That is no bar.
        if height not in (None, 0):
            rows.append({"month": first_month(x, months), "series": series, "height": height})
    return rows


def uncut(rows: list[Row], bounds: list[Any] | None) -> list[Row]:
    """The bars, if each ends on the axis. Bounds hold even with "Truncate Y Axis" off."""
    low, high = (None if end in (None, "") else float(end) for end in bounds or (None, None))
    for height in (bar["height"] for bar in rows):
        if isinstance(height, int | float) and (
            (low is not None and height < low) or (high is not None and height > high)
        ):
            raise UnreadableError(f"the axis's bounds, {bounds}, cut off a bar of {height}")
    return rows


def first_month(x: object, months: int) -> str:
    """Of a period given as a time, or by a name such as "2024-04", "2024-Q2" or "Apr 2024"."""
    if isinstance(x, int | float) and 1e9 < x < 1e13:
        x = datetime.fromtimestamp(x / 1000, UTC)
    year, name = _year_and_rest(str(x).lower())
    if name[:3] in MONTHS:
        return f"{year}-{MONTHS.index(name[:3]) + 1:02}"
    if named := re.fullmatch(r"(q|quarter )?(\d)", name):
        return f"{year}-{(int(named[2]) - 1) * (3 if named[1] else months) + 1:02}"
    return f"{year}-{name[:2]}" if re.match(r"\d\d(?!\d)", name) else str(x)


def _year_and_rest(name: str) -> tuple[str, str]:
    """A name without a year is taken to be of 2024, which is right only on today's data."""
    for form in (r"^20(\d\d)\W*", r"\W*20(\d\d)$", r"^([23]\d)\W+", r"\W+([23]\d)$"):
        if year := re.search(form, name):
            return f"20{year[1]}", re.sub(form, "", name)
    return "2024", name
