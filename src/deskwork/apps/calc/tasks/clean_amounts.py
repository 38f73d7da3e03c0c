from datetime import date, timedelta
from functools import partial
from typing import Any

from deskwork.apps.calc import open_workbook, push, save, select_cells
from deskwork.apps.calc.saved import OWN_CURRENCY, UNCHANGED, Saved, is_same
from deskwork.apps.calc.workbook import Sheet, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, write
from deskwork.core.task import Attempt, Mistake, Task

BOOK, SHEET = "expenses.xlsx", "Expenses"
PAYEES = ("Hotel Meridian", "Nordrail", "Café Lindo", "Printworks", "City Cabs", "Skyway Air")
PAYMENTS, REFUNDS = "every payment is the right number", "every refund is the right number"


class CleanAmounts(Task):
    """Tests a replacement that has to stay within one column, and numbers kept as text."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        self.currency = code = self.random.choice(["EUR", "CHF", "SEK", "PLN"])
        notes = [f"Paid in {code}, by card", "Team visit, two nights", "Receipt lost", None, None]
        self.clean: list[dict[str, Any]] = []
        self.raw = []
        for number in range(self.random.randint(50, 70)):
            # The first two dozen are text: payments and refunds in both forms, with thousands.
            is_planted, is_refund = number < 24, number % 11 == 4
            size = self.random.randint(100_000 if is_planted and number % 3 else 900, 320_000) / 100
            expense = {
                "day": date(2024, 3, 1) + timedelta(number // 2),
                "payee": self.random.choice(PAYEES),
                "amount": -size if is_refund else size,
                "note": self.random.choice(notes) if number else notes[0],
            }
            text = f"({size:,.2f})" if is_refund else f"{size:,.2f}"
            forms = [f"{code} {text}", f"{text} {code}", expense["amount"]]
            shown = forms[number % 2] if is_planted else self.random.choice(forms)
            self.clean.append(expense)
            self.raw.append(expense | {"amount": shown})

    def prepare(self, desk: Desk) -> None:
        self.store(self.raw, desk)
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"The amount column of {BOOK} does not add up, because most of its cells are text "
            "with a currency code. Make each of them a real number, in place; an amount in "
            "brackets is a refund, and negative. Change and add nothing else, and save the "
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
        saved = Saved(desk, BOOK)

        def wrong(are_refunds: bool) -> list[str]:
            found = dict(enumerate(row.get("amount") for row in saved.values.sheet(SHEET).rows))
            return [
                f"C{n + 2} is {found.get(n)!r}, not {row['amount']}"
                for n, row in enumerate(self.clean)
                if (row["amount"] < 0) == are_refunds and not is_same(row["amount"], found.get(n))
            ]

        return [
            Check.equal(PAYMENTS, expected=[], found=partial(wrong, False), kind="goal", weight=2),
            Check.equal(REFUNDS, expected=[], found=partial(wrong, True), kind="goal"),
            saved.keeps({SHEET: Sheet.of(self.raw)}, {SHEET: [f"C2:C{len(self.raw) + 1}"]}),
            saved.shows_only(self.currency, SHEET),
        ]

    def store(self, rows: list[dict[str, Any]], desk: Desk) -> None:
        write_workbook(desk, BOOK, {SHEET: Sheet.of(rows)})

    def show_as(self, number_format: str, desk: Desk) -> None:
        formats = {f"C{n}": number_format for n, _ in enumerate(self.clean, 2)}
        write_workbook(desk, BOOK, {SHEET: Sheet.of(self.clean, number_formats=formats)})

    def mistakes(self) -> list[Mistake]:
        texts = [row | {"amount": str(row["amount"])} for row in self.clean]
        unsigned = [row | {"amount": abs(row["amount"])} for row in self.clean]
        everywhere = [
            row | {"note": row["note"] and row["note"].replace(",", "")} for row in self.clean
        ]
        sheets = {SHEET: Sheet.of(self.clean), "Copy": Sheet.of(self.raw)}
        with_copy = partial(write_workbook, path=BOOK, sheets=sheets)
        blackened = {SHEET: Sheet.of(self.clean, backgrounds={"C2": "000000"})}
        unreadable = partial(write_workbook, path=BOOK, sheets=blackened)
        dollars = partial(self.show_as, "[$$-409]#,##0.00;[RED]-[$$-409]#,##0.00")
        return [
            Mistake("shows them as dollars", apply=dollars, caught_by=OWN_CURRENCY),
            Mistake("fills an amount black", apply=unreadable, caught_by=UNCHANGED),
            Mistake("leaves them as text", apply=partial(self.store, texts), caught_by=PAYMENTS),
            Mistake("strips the brackets", apply=partial(self.store, unsigned), caught_by=REFUNDS),
            Mistake(
                "replaces in the whole sheet",
                apply=partial(self.store, everywhere),
                caught_by=UNCHANGED,
            ),
            Mistake("leaves a copy of the sheet", apply=with_copy, caught_by=UNCHANGED),
        ]

    def alternatives(self) -> list[Attempt]:
        cents = {f"C{n}": f"={round(100 * r['amount'])}/100" for n, r in enumerate(self.clean, 2)}
        sheets = {SHEET: Sheet.of(self.raw, formulas=cents, backgrounds={"C2": "FFFF99"})}
        by_script = partial(write_workbook, path=BOOK, sheets=sheets)
        labelled = partial(self.show_as, f"#,##0.00 [${self.currency}-407]_$")
        return [
            Attempt("writes formulas with a script, and marks one", apply=by_script),
            Attempt("shows their own currency by a format", apply=labelled),
        ]
