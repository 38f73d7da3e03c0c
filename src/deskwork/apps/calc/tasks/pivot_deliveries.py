from functools import partial
from statistics import mean
from typing import Any

from deskwork.apps.calc import from_menu, open_workbook, push, save
from deskwork.apps.calc.saved import Saved, is_same
from deskwork.apps.calc.workbook import Pivot, Sheet, Workbook, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, drag
from deskwork.core.task import Attempt, Mistake, Task

BOOK, SHEET = "deliveries.xlsx", "Deliveries"
GROUPS = {
    "carrier": ("Arrow", "Bluebird", "Comet", "Dart"),
    "zone": ("Coast", "Highlands", "Islands", "Metro"),
    "service": ("Economy", "Express", "Standard"),
}
LAYOUT = "there is one pivot table, with the right rows, columns and data field"
FIGURES = "refreshed on other figures, it shows the averages of all deliveries"


class PivotDeliveries(Task):
    """Tests dragging fields in the pivot table's dialog, and changing how it sums up."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        self.down, self.across = self.random.sample(list(GROUPS), 2)
        self.measure = self.random.choice(["days", "cost"])
        self.deliveries: list[dict[str, Any]] = [
            {"parcel": f"P{40_100 + number}"}
            | {field: self.random.choice(values) for field, values in GROUPS.items()}
            | {"days": self.random.randint(1, 9), "cost": self.random.randint(390, 4800) / 100}
            for number in range(self.random.randint(180, 240))
        ]
        self.later: list[dict[str, Any]] = [
            row | {self.measure: self.random.randint(100, 900_000) / 100} for row in self.deliveries
        ]

    def prepare(self, desk: Desk) -> None:
        write_workbook(desk, BOOK, {SHEET: Sheet.of(self.deliveries)})
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"Add one pivot table to {BOOK}, on a new sheet. It should show the average "
            f'"{self.measure}" of all deliveries, with a row for each {self.down} and a column '
            f"for each {self.across}. Change nothing else, and save under the same name."
        )

    def steps(self) -> list[Step]:
        def place(field: str, area: str) -> Step:
            return drag(
                f'Drag "{field}" from "Available Fields" into the "{area}" box.',
                Find("cell", field, within="Available Fields"),
                Find("listbox", f"{area}:"),
            )

        summed = f"Sum - {self.measure}"
        return [
            *from_menu("Insert", "Pivot Table..."),
            push("OK", "Select Source"),
            place(self.down, "Row Fields"),
            place(self.across, "Column Fields"),
            place(self.measure, "Data Fields"),
            click(f'Double-click "{summed}".', Find("cell", summed), count=2),
            click('Click "Average" in the list of functions.', Find("cell", "Average")),
            push("OK", "Data Field"),
            push("OK", "Pivot Table Layout"),
            save(),
        ]

    def later_averages(self) -> dict[tuple[str, str], float]:
        groups: dict[tuple[str, str], list[float]] = {}
        for row in self.later:
            groups.setdefault((row[self.down], row[self.across]), []).append(row[self.measure])
        return {group: mean(values) for group, values in groups.items()}

    def check(self, desk: Desk) -> list[Check]:
        saved = Saved(desk, BOOK)

        def wrong_figures() -> list[str]:
            """Calc works a pivot table out as it opens the file, whatever its cells hold."""
            if not _pivots(saved.book) or not (
                pivots := _pivots(saved.edited({SHEET: self.later}))
            ):
                return ["there is no pivot table"]
            sheet, pivot = pivots[0]
            grid = sheet.within(pivot.cells)
            heads = next((row for row in grid if {*row} & {*GROUPS[self.across]}), [])
            shown = {(r[0], head): v for r in grid for head, v in zip(heads, r, strict=False)}
            return [
                f"{group} is {shown.get(group)!r}, not {average}"
                for group, average in self.later_averages().items()
                if not is_same(average, shown.get(group))
            ]

        return [
            Check.equal(
                LAYOUT,
                expected=[([self.down], [self.across], [("average", self.measure)])],
                found=lambda: [(p.rows, p.columns, p.data) for _, p in _pivots(saved.book)],
                kind="goal",
            ),
            Check.equal(FIGURES, expected=[], found=wrong_figures, kind="goal"),
            saved.keeps({SHEET: Sheet.of(self.deliveries)}, new_sheets_for="pivots"),
        ]

    def pivot(self, function: str, last_row: int, desk: Desk) -> None:
        pivot = Pivot(
            source=f"{SHEET}!A1:F{last_row}",
            rows=[self.down],
            columns=[self.across],
            data=[(function, self.measure)],
        )
        sheets = {SHEET: Sheet.of(self.deliveries), "Summary": Sheet(pivots=[pivot])}
        write_workbook(desk, BOOK, sheets)

    def mistakes(self) -> list[Mistake]:
        end = len(self.deliveries) + 1
        return [
            Mistake(
                "leaves the function at Sum",
                apply=partial(self.pivot, "sum", end),
                caught_by=LAYOUT,
            ),
            Mistake(
                "leaves the last delivery out",
                apply=partial(self.pivot, "average", end - 1),
                caught_by=FIGURES,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        return [
            Attempt(
                "writes it with a script, over empty rows too",
                apply=partial(self.pivot, "average", 1000),
            )
        ]


def _pivots(book: Workbook) -> list[tuple[Sheet, Pivot]]:
    return [(sheet, pivot) for sheet in book.sheets.values() for pivot in sheet.pivots]
