from functools import partial
from typing import Any

from deskwork.apps.calc import from_menu, open_workbook, push, save
from deskwork.apps.calc.workbook import Sheet, read_workbook, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, write
from deskwork.core.task import Mistake, Task

BOOK, SHEET = "invoices.xlsx", "Invoices"
CUSTOMERS = ("Alder Foods", "Brix Tools", "Calloway", "Dunmore", "Eastgate", "Fenwick", "Galt")
STATUSES = ("Open", "Disputed", "Paid")
ORDER, SHOWN = "all invoices are there, whole and in order", "just the overdue ones are shown"
FILTERED = "a filter is on"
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
        self.random.choice(self.invoices).update(status=self.status, days_late=self.days)
        self.ordered = sorted(self.invoices, key=lambda row: (row["customer"], -row["amount"]))

    def prepare(self, desk: Desk) -> None:
        write_workbook(desk, BOOK, {SHEET: Sheet.of(self.invoices)})
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"Prepare {BOOK} for the collection calls. Sort all its invoices by customer from A to "
            "Z, and each customer's by amount, largest first. Then filter the sheet to show only "
            f"those with the status {self.status} that are more than {self.days} days late. Delete "
            "and edit nothing, and save under the same name with the filter on."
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
        sheet = read_workbook(desk, BOOK).sheet(SHEET)
        shown = [row for n, row in enumerate(sheet.rows, 2) if n not in sheet.hidden_rows]
        return [
            sheet.holds(ORDER, self.ordered),
            Check.equal(
                SHOWN,
                expected={row["invoice"] for row in self.overdue(self.days)},
                found={row.get("invoice") for row in shown},
            ),
            Check(FILTERED, sheet.filtered),
        ]

    def store(self, rows: Rows, shown: Rows, desk: Desk, filtered: bool = True) -> None:
        hidden = [number for number, row in enumerate(rows, 2) if row not in shown]
        write_workbook(desk, BOOK, {SHEET: Sheet.of(rows, hidden_rows=hidden, filtered=filtered)})

    def mistakes(self) -> list[Mistake]:
        right, too_many = self.overdue(self.days), self.overdue(self.days - 1)
        by_one_key = sorted(self.invoices, key=lambda row: row["customer"])
        return [
            Mistake(
                "deletes the other rows", apply=partial(self.store, right, right), caught_by=ORDER
            ),
            Mistake(
                "sorts by one key", apply=partial(self.store, by_one_key, right), caught_by=ORDER
            ),
            Mistake(
                "filters with >=",
                apply=partial(self.store, self.ordered, too_many),
                caught_by=SHOWN,
            ),
            Mistake(
                "hides the rows by hand",
                apply=partial(self.store, self.ordered, right, filtered=False),
                caught_by=FILTERED,
            ),
        ]
