from functools import partial
from typing import Any

from deskwork.apps.calc import from_menu, open_workbook, save
from deskwork.apps.calc.workbook import Chart, Series, Sheet, read_workbook, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

BOOK, SHEET = "subscriptions.xlsx", "Monthly"
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MEASURES = ("trials", "signups", "upgrades", "renewals", "cancellations")
KIND, PLOTS = "there is one line chart", "it plots the two columns by month"
JOINED = "its points are joined by lines"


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
            "over the twelve months: two lines, not stacked, named after their columns, with the "
            f'months along the X axis. Give it the title "{self.title}", and its Y axis the title '
            '"Accounts". Keep the cells as they are, and save under the same name.'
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
            click("Click the empty cell A20 to leave the chart.", Find("sheetcell", "A20")),
            save(),
        ]

    def check(self, desk: Desk) -> list[Check]:
        book = read_workbook(desk, BOOK)
        charts = [chart for sheet in book.sheets.values() for chart in sheet.charts]
        lines = [
            (book.values(series.name), book.values(series.categories), book.values(series.values))
            for chart in charts
            for series in chart.series
        ]
        wanted = [
            ([name], [*MONTHS], [month[name] for month in self.months])
            for name in self.plotted.values()
        ]
        return [
            Check.equal(
                KIND, expected=[("line", False)], found=[(c.kind, c.stacked) for c in charts]
            ),
            Check(JOINED, all(series.has_line for chart in charts for series in chart.series)),
            Check.equal(PLOTS, expected=sorted(wanted), found=sorted(lines, key=repr)),
            Check.equal(
                "it has its two titles",
                expected=[(self.title, "Accounts")],
                found=[(chart.title, chart.y_title) for chart in charts],
            ),
            book.keeps("the cells are unchanged", {SHEET: Sheet.of(self.rows)}),
        ]

    def chart(self, kind: str, last_row: int, desk: Desk, has_line: bool = True) -> None:
        series = [
            Series(
                name=f"{SHEET}!{letter}1",
                categories=f"{SHEET}!A2:A{last_row}",
                values=f"{SHEET}!{letter}2:{letter}{last_row}",
                has_line=has_line,
            )
            for letter in reversed(self.plotted)
        ]
        chart = Chart(kind=kind, series=series, title=self.title, y_title="Accounts")
        write_workbook(desk, BOOK, {SHEET: Sheet.of(self.rows), "Chart": Sheet(charts=[chart])})

    def mistakes(self) -> list[Mistake]:
        totals, columns = partial(self.chart, "line", 14), partial(self.chart, "column", 13)
        points = partial(self.chart, "line", 13, has_line=False)
        return [
            Mistake("plots the totals too", apply=totals, caught_by=PLOTS),
            Mistake("keeps the default type", apply=columns, caught_by=KIND),
            Mistake("keeps the default of points only", apply=points, caught_by=JOINED),
        ]

    def alternatives(self) -> list[Attempt]:
        name = "swaps the lines, on a sheet of their own"
        return [Attempt(name, apply=partial(self.chart, "line", 13))]
