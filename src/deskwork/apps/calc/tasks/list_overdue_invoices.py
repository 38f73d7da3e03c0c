from functools import partial
from typing import Any

from deskwork.apps.calc import from_menu, open_workbook, push, save
from deskwork.apps.calc.filters import Filter
from deskwork.apps.calc.saved import ALL_CELLS, Saved, differences
from deskwork.apps.calc.workbook import Sheet, covers, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, write
from deskwork.core.task import Attempt, Mistake, Task

BOOK, SHEET = "invoices.xlsx", "Invoices"
CUSTOMERS = ("Alder Foods", "Brix Tools", "Calloway", "Dunmore", "Eastgate", "Fenwick", "Galt")
STATUSES = ("Open", "Disputed", "Paid")
ORDER, WHOLE = "the invoices are in order", "all invoices are there, and whole"
SHOWN = "a filter on status and days_late shows just the overdue ones"
STATUS, DAYS_LATE = 4, 5
Rows = list[dict[str, Any]]


class ListOverdueInvoices(Task):
    """Tests the dialogs for sorting by two keys and for filtering by two conditions."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        self.status = self.random.choice(STATUSES[:2])
        self.days = self.random.choice([30, 45, 60])
        amounts = self.random.sample(range(8_000, 900_000), self.random.randint(60, 80))
        self.invoices: Rows = [
            {
                "invoice": f"INV-{2301 + number}",
                "customer": self.random.choice(CUSTOMERS),
                "amount": cents / 100,
                "status": self.random.choice(STATUSES),
                "days_late": self.random.randint(0, 100),
            }
            for number, cents in enumerate(amounts)
        ]
        planted = [(self.status, self.days), *((status, self.days + 1) for status in STATUSES)]
        for row, (status, days) in zip(self.random.sample(self.invoices, 4), planted, strict=True):
            row.update(status=status, days_late=days)
        self.ordered = sorted(self.invoices, key=lambda row: (row["customer"], -row["amount"]))

    def prepare(self, desk: Desk) -> None:
        write_workbook(desk, BOOK, {SHEET: Sheet.of(self.invoices)})
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"Prepare {BOOK} for the collection calls. Sort all its invoices by customer from A to "
            "Z, and each customer's by amount, largest first. Then filter the sheet on its status "
            f"and days_late columns, to show only those with the status {self.status} that are "
            f"more than {self.days} days late. Delete, edit and add nothing, and save under the "
            "same name with the filter on."
        )

    def steps(self) -> list[Step]:
        def choose(option: str, column: str, row: int) -> Step:
            sentence = f'Select {{}} under "{column}" in the {("first", "second")[row - 1]} row.'
            return select(sentence, option, Find("combobox", f"{column.title()} {row}"))

        def value(text: str, row: int) -> Step:
            sentence = f'Type {{}} under "Value" in the {("first", "second")[row - 1]} row.'
            return write(sentence, text, Find("textbox", within="Standard Filter", nth=row - 1))

        return [
            *from_menu("Data", "Sort..."),
            select('Select {} as "Sort Key 1".', "customer", Find("combobox", "Sort Key 1")),
            select('Select {} as "Sort Key 2".', "amount", Find("combobox", "Sort Key 2")),
            click(
                'Click "Descending" under "Sort Key 2".',
                Find("radio", "Descending", within="Sort Key 2"),
            ),
            push("OK", "Sort"),
            *from_menu("Data", "More Filters", "Standard Filter..."),
            choose("status", "Field name", 1),
            value(self.status, 1),
            choose("AND", "Operator", 2),
            choose("days_late", "Field name", 2),
            choose(">", "Condition", 2),
            value(str(self.days), 2),
            push("OK", "Standard Filter"),
            save(),
        ]

    def overdue(self, days: int) -> Rows:
        return [r for r in self.ordered if r["status"] == self.status and r["days_late"] > days]

    def check(self, desk: Desk) -> list[Check]:
        saved, columns = Saved(desk, BOOK), [*self.invoices[0]]

        def badly_filtered() -> list[str]:
            sheet = saved.book.sheet(SHEET)
            if (filtered := {each.column for each in sheet.filters}) != {STATUS, DAYS_LATE}:
                return [f"the columns that have a filter are {sorted(filtered)}"]
            overdue = self.overdue(self.days)
            wrong = ["the header is hidden"] * (1 in sheet.hidden_rows)
            for number, row in enumerate(sheet.rows, 2):
                values = dict(enumerate(sheet.cells[number - 1], 1))
                is_let_by = all(
                    each.lets_by(values.get(each.column))
                    for each in sheet.filters
                    if covers(each.cells, number, each.column)
                )
                if not (row in overdue) == is_let_by == (number not in sheet.hidden_rows):
                    wrong.append(f"row {number}: {row}")
            return wrong

        def damaged() -> list[str]:
            sheet = saved.book.sheet(SHEET)
            rows = sorted(sheet.rows, key=lambda row: str(row.get("invoice")))
            header = [] if sheet.cells[:1] == [columns] else [f"the header is {sheet.cells[:1]}"]
            edited = [*sheet.formulas, *(f"{at} has {it}" for at, it in sheet.formats.items())]
            return [*header, *edited, *differences(self.invoices, rows, columns)]

        free = [ALL_CELLS, "hidden_rows", "filters"]
        return [
            saved.holds(ORDER, SHEET, self.ordered, ["invoice"]),
            Check.equal(SHOWN, expected=[], found=badly_filtered, kind="goal"),
            Check.equal(WHOLE, expected=[], found=damaged, kind="guard"),
            saved.keeps({SHEET: Sheet.of(self.invoices)}, {SHEET: free}),
        ]

    def store(self, rows: Rows, late: tuple[str, int] | None, desk: Desk) -> None:
        """Hide all but the overdue rows, with a filter that has this condition on days_late."""
        hidden = [n for n, row in enumerate(rows, 2) if row not in self.overdue(self.days)]
        sheet = Sheet.of(rows, hidden_rows=hidden, filtered=not late)
        if late:
            conditions = {STATUS: ("equal", self.status), DAYS_LATE: (late[0], str(late[1]))}
            sheet.filters = [
                Filter(cells=f"A1:E{len(rows) + 1}", column=column, conditions=[condition])
                for column, condition in conditions.items()
            ]
        write_workbook(desk, BOOK, {SHEET: sheet})

    def mistakes(self) -> list[Mistake]:
        right = "greaterThan", self.days
        by_one_key = sorted(self.invoices, key=lambda row: row["customer"])
        deleting = partial(self.store, self.overdue(self.days), right)
        too_many = partial(self.store, self.ordered, ("greaterThanOrEqual", self.days))
        by_hand = partial(self.store, self.ordered, None)
        return [
            Mistake("deletes the other rows", apply=deleting, caught_by=WHOLE),
            Mistake(
                "sorts by one key", apply=partial(self.store, by_one_key, right), caught_by=ORDER
            ),
            Mistake("filters with >=, and hides the rest", apply=too_many, caught_by=SHOWN),
            Mistake("hides the rows by hand", apply=by_hand, caught_by=SHOWN),
        ]

    def alternatives(self) -> list[Attempt]:
        by_script = partial(self.store, self.ordered, ("greaterThanOrEqual", self.days + 1))
        return [
            Attempt("writes an AutoFilter with a script, from the next day on", apply=by_script)
        ]
