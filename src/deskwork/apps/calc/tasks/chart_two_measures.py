from collections.abc import Sequence
from functools import partial
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from deskwork.apps.calc import from_menu, open_workbook, save
from deskwork.apps.calc.saved import UNCHANGED, Saved
from deskwork.apps.calc.workbook import Chart, Series, Sheet, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

BOOK, SHEET = "subscriptions.xlsx", "Monthly"
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MEASURES = ("trials", "signups", "upgrades", "renewals", "cancellations")
KIND = "there is one chart, with a legend and lines that are not stacked"
PLOTS = "it plots the two columns by month"


class ChartTwoMeasures(Task):
    """Tests the chart wizard, on columns that lie apart and above a row of totals."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        order = self.random.sample(MEASURES, len(MEASURES))
        letters = self.random.choice(["BD", "BE", "BF", "CE", "CF", "DF"])
        self.plotted = {letter: order["BCDEF".index(letter)] for letter in letters}
        self.title = f"Subscriptions in {self.random.randint(2021, 2024)}"
        self.months: list[dict[str, Any]] = [
            {"month": month} | {name: self.random.randint(120, 980) for name in order}
            for month in MONTHS
        ]
        totals = {name: sum(month[name] for month in self.months) for name in order}
        self.rows = [*self.months, {"month": "Total", **totals}]

    def prepare(self, desk: Desk) -> None:
        write_workbook(desk, BOOK, {SHEET: Sheet.of(self.rows)})
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"Add one line chart to {BOOK} that compares {' and '.join(self.plotted.values())} "
            "over the twelve months: two lines, not stacked, named after their columns in a "
            f'legend, with the months along the X axis. Give it the title "{self.title}", and its '
            'Y axis the title "Accounts". Change nothing else, and save under the same name.'
        )

    def steps(self) -> list[Step]:
        ranges = ",".join(f"${SHEET}.${c}$1:${c}$13" for c in ["A", *self.plotted])
        onward = Find("button", "Next >")
        return [
            *from_menu("Insert", "Chart..."),
            click('Click "Line" in the list of chart types.', Find("cell", "Line")),
            click('Click the third picture, "Lines Only".', Find("option", "Lines Only")),
            click('Click "Next".', onward),
            write('Replace the "Data range" with {}.', ranges, Find("textbox", "Data range:")),
            click('Click "Next" to see the data series.', onward),
            click('Click "Next" to see the chart elements.', onward),
            write('Type {} into the "Title" field.', self.title, Find("textbox", "Title")),
            write('Type {} into the "Y axis" field.', "Accounts", Find("textbox", "Y axis")),
            click('Click "Finish".', Find("button", "Finish")),
            click("Click the empty cell A15 to leave the chart.", Find("sheetcell", "A15")),
            save(),
        ]

    def check(self, desk: Desk) -> list[Check]:
        saved = Saved(desk, BOOK)

        def charts() -> list[Chart]:
            return [chart for sheet in saved.book.sheets.values() for chart in sheet.charts]

        def lines() -> list[tuple[list[Any], ...]]:
            every = [series for chart in charts() for series in chart.series]
            # The X axis has the first categories that a series gives.
            shown = [series for chart in charts() if chart.has_x_axis for series in chart.series]
            axis = next((series.categories for series in shown if series.categories), "")
            values = saved.values.values
            found = [
                (
                    values(s.name) or [s.label],
                    values(axis),
                    [v if s.shows(v) else f"{v}, which is off the axis" for v in values(s.values)],
                )
                for s in every
            ]
            return sorted(found, key=repr)

        wanted = [
            ([name], [*MONTHS], [month[name] for month in self.months])
            for name in self.plotted.values()
        ]
        return [
            Check.equal(
                KIND,
                expected=[("line", "not stacked", "legend", {"joined"})],
                found=lambda: [_look(chart) for chart in charts()],
                kind="goal",
            ),
            Check.equal(PLOTS, expected=sorted(wanted), found=lines, kind="goal", weight=2),
            Check.equal(
                "it has its two titles",
                expected=[(self.title, "Accounts")],
                found=lambda: [(chart.title, chart.y_title) for chart in charts()],
                kind="goal",
            ),
            saved.keeps({SHEET: Sheet.of(self.rows)}, {SHEET: ["charts"]}, new_sheets_for="charts"),
        ]

    def chart(
        self,
        kind: str,
        last_row: int,
        desk: Desk,
        has_line: bool = True,
        hidden_rows: Sequence[int] = (),
        lowest: float = 0,
        **look: Any,
    ) -> None:
        series = [
            Series(
                label=name,
                categories=f"{SHEET}!A2:A{last_row}",
                values=f"{SHEET}!{letter}2:{letter}{last_row}",
                has_line=has_line,
                lowest=lowest,
            )
            for letter, name in reversed(self.plotted.items())
        ]
        chart = Chart(kind=kind, series=series, title=self.title, y_title="Accounts", **look)
        sheets = {
            SHEET: Sheet.of(self.rows, hidden_rows=hidden_rows),
            "Chart": Sheet(charts=[chart]),
        }
        write_workbook(desk, BOOK, sheets)

    def faded(self, percent: int, desk: Desk) -> None:
        """The right chart, with one line that is only so many per cent opaque."""
        self.chart("line", 13, desk)
        colour = f'<a:srgbClr val="FF420E"><a:alpha val="{percent * 1000}"/></a:srgbClr>'
        fill = f"<a:solidFill>{colour}</a:solidFill><a:prstDash".encode()
        edited = BytesIO()
        with ZipFile(BytesIO(desk.read(BOOK))) as old, ZipFile(edited, "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"<a:prstDash", fill, 1))
        desk.write(BOOK, edited.getvalue())

    def mistakes(self) -> list[Mistake]:
        totals, columns = partial(self.chart, "line", 14), partial(self.chart, "column", 13)
        points = partial(self.chart, "line", 13, has_line=False)
        bare = partial(self.chart, "line", 13, has_x_axis=False)
        unnamed = partial(self.chart, "line", 13, has_legend=False)
        hiding = partial(self.chart, "line", 13, hidden_rows=[14])
        above = partial(self.chart, "line", 13, lowest=5000)
        tiny = partial(self.chart, "line", 13, is_tiny=True)
        return [
            Mistake("shrinks the chart to a speck", apply=tiny, caught_by=KIND),
            Mistake("starts the Y axis above the lines", apply=above, caught_by=PLOTS),
            Mistake("plots the totals too", apply=totals, caught_by=PLOTS),
            Mistake("keeps the default type", apply=columns, caught_by=KIND),
            Mistake("keeps the default of points only", apply=points, caught_by=KIND),
            Mistake("makes one line transparent", apply=partial(self.faded, 0), caught_by=KIND),
            Mistake("switches the X axis off", apply=bare, caught_by=PLOTS),
            Mistake("switches the legend off", apply=unnamed, caught_by=KIND),
            Mistake("hides the row of totals", apply=hiding, caught_by=UNCHANGED),
        ]

    def alternatives(self) -> list[Attempt]:
        name = "types the lines' names, and swaps them, on a sheet of their own"
        return [
            Attempt(name, apply=partial(self.chart, "line", 13)),
            Attempt("makes one line paler", apply=partial(self.faded, 50)),
        ]


def _look(chart: Chart) -> tuple[str, str, str, set[str]]:
    drawn = {"joined" if series.has_line else "points only" for series in chart.series}
    stacking = "stacked" if chart.stacked else "not stacked"
    kind = f"{chart.kind}, too small to read" if chart.is_tiny else chart.kind
    return kind, stacking, "legend" if chart.has_legend else "no legend", drawn
