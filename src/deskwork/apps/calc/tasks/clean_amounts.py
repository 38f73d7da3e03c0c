from datetime import date, timedelta
from functools import partial
from typing import Any

from deskwork.apps.calc import open_workbook, push, save, select_cells
from deskwork.apps.calc.workbook import Sheet, read_workbook, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, write
from deskwork.core.task import Mistake, Task

BOOK, SHEET = "expenses.xlsx", "Expenses"
PAYEES = ("Hotel Meridian", "Nordrail", "Café Lindo", "Printworks", "City Cabs", "Skyway Air")
NUMBERS, REST = "every amount is the right number", "the other columns are unchanged"


class CleanAmounts(Task):
    """Tests a replacement that has to stay within one column, and numbers kept as text."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        self.currency = code = self.random.choice(["EUR", "CHF", "SEK", "PLN"])
        notes = [f"Paid in {code}, by card", "Team visit, two nights", "Receipt lost", None, None]
        self.clean: list[dict[str, Any]] = []
        self.raw = []
        for number in range(self.random.randint(50, 70)):
            size, is_refund = self.random.randint(900, 320_000) / 100, number % 11 == 4
            expense = {
                "day": date(2024, 3, 1) + timedelta(number // 2),
                "payee": self.random.choice(PAYEES),
                "amount": -size if is_refund else size,
                "note": self.random.choice(notes),
            }
            text = f"({size:,.2f})" if is_refund else f"{size:,.2f}"
            shown = self.random.choice([f"{code} {text}", f"{text} {code}", expense["amount"]])
            self.clean.append(expense)
            self.raw.append(expense | {"amount": shown})

    def prepare(self, desk: Desk) -> None:
        self.store(self.raw, desk)
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"The amount column of {BOOK} does not add up, because most of its cells are text "
            "with a currency code. Make each of them a real number, in place; an amount in "
            "brackets is a refund, and negative. Change no other column, add none, and save the "
            "workbook under the same name."
        )

    def steps(self) -> list[Step]:
        return [
            select_cells(f"C2:C{len(self.raw) + 1}"),
            press('Press {} to open "Find and Replace".', "Ctrl+H"),
            click('Tick "Regular expressions".', Find("checkbox", "Regular expressions")),
            write('Type {} into the "Find" field.', "[A-Z, ]", Find("textbox", "Find:")),
            push("Replace All", "Find and Replace"),
            push("Close", "Search Results"),
            push("Close", "Find and Replace"),
            save(),
        ]

    def check(self, desk: Desk) -> list[Check]:
        sheet = read_workbook(desk, BOOK).sheet(SHEET)
        return [
            sheet.holds(NUMBERS, self.clean, only="amount"),
            sheet.holds(REST, self.clean, but=["amount"]),
        ]

    def store(self, rows: list[dict[str, Any]], desk: Desk) -> None:
        write_workbook(desk, BOOK, {SHEET: Sheet.of(rows)})

    def mistakes(self) -> list[Mistake]:
        texts = [row | {"amount": str(row["amount"])} for row in self.clean]
        unsigned = [row | {"amount": abs(row["amount"])} for row in self.clean]
        everywhere = [
            row | {"note": row["note"] and row["note"].replace(",", "")} for row in self.clean
        ]
        return [
            Mistake(
                "leaves the digits as text", apply=partial(self.store, texts), caught_by=NUMBERS
            ),
            Mistake(
                "just strips the brackets", apply=partial(self.store, unsigned), caught_by=NUMBERS
            ),
            Mistake(
                "replaces in the whole sheet", apply=partial(self.store, everywhere), caught_by=REST
            ),
        ]
