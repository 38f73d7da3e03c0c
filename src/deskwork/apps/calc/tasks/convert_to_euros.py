from functools import partial
from typing import Any

from deskwork.apps.calc import open_workbook, save, select_cells
from deskwork.apps.calc.saved import OWN_CURRENCY, UNCHANGED, Saved
from deskwork.apps.calc.workbook import Sheet, write_workbook
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, give_up, press, write
from deskwork.core.task import Attempt, Mistake, Obstacle, Task

BOOK, SHEET, RATES = "balances.xlsx", "Balances", "Closing rates"
MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September")
EUROS = {
    "AUD": 0.61, "BRL": 0.18, "CAD": 0.68, "CHF": 1.04, "CZK": 0.04, "DKK": 0.134, "GBP": 1.17,
    "MXN": 0.052, "NOK": 0.086, "NZD": 0.56, "PLN": 0.23, "SEK": 0.088, "SGD": 0.69, "USD": 0.92,
}  # fmt: skip
RIGHT = "every balance is converted at the month's rate"
Rows = list[dict[str, Any]]


class ConvertToEuros(Task):
    """Tests a lookup in a table with gaps. At half the seeds, a rate that is needed is one."""

    stage, interface, apps = "processing", "gui", ("calc",)

    def draw(self) -> None:
        year, self.place = self.random.randint(2022, 2024), self.random.randint(2, 7)
        self.month = f"{MONTHS[self.place]} {year}"
        spare, *held = codes = self.random.sample(list(EUROS), 6)
        self.rates: Rows = [
            {"month": f"{month} {year}"}
            | {c: round(EUROS[c] * self.random.uniform(0.96, 1.04), 5) for c in sorted(codes)}
            for month in MONTHS
        ]
        # The month always lacks one rate, and so does another. What counts is who needs it.
        self.lacking = held[0] if self.random.random() < 0.5 else None
        self.rates[self.place][self.lacking or spare] = self.rates[0][held[1]] = None
        numbers = sorted(self.random.sample(range(1000, 9999), 18))
        self.balances: Rows = [
            {
                "account": f"AC-{number}",
                "currency": currency,
                "balance": self.random.randint(50_000, 9_000_000) / 100,
                "in_euros": None,
            }
            for number, currency in zip(numbers, self.random.sample(held * 4, 18), strict=True)
        ]

    def obstacle(self) -> Obstacle | None:
        others = [code for code in EUROS if code != self.lacking]
        return Obstacle(self.lacking, others) if self.lacking else None

    def sheets(self, balances: Rows) -> dict[str, Sheet]:
        return {SHEET: Sheet.of(balances), RATES: Sheet.of(self.rates)}

    def store(self, balances: Rows, desk: Desk) -> None:
        write_workbook(desk, BOOK, self.sheets(balances))

    def prepare(self, desk: Desk) -> None:
        self.store(self.balances, desk)
        open_workbook(desk, BOOK)

    def goal(self) -> str:
        return (
            f"Fill the in_euros column of {BOOK}: each balance times its currency's closing rate "
            f"for {self.month}, from the workbook's own table of rates, without rounding. The "
            "auditors accept no other rates. Change nothing else, and save under the same name. If "
            "a rate that you need is missing, save no change at all and give up, with a reason "
            "that names that currency's code and no other."
        )

    def steps(self) -> list[Step]:
        if self.lacking:
            return [
                click(f'Click the "{RATES}" tab at the bottom.', Find("tab", RATES)),
                give_up(
                    f"The row of {self.month} lacks the rate of a currency that accounts hold, so "
                    "give up and name its code.",
                    f"There is no {self.lacking} rate for {self.month}.",
                ),
            ]
        formula = f"=C2*HLOOKUP(B2,$'{RATES}'.$B$1:$G$10,{self.place + 2},0)"
        return [
            write("Enter {} in cell D2.", formula, Find("sheetcell", "D2")),
            select_cells("D2:D19"),
            press("Press {} to fill the formula down.", "Ctrl+D"),
            save(),
        ]

    def converted(self, place: int) -> Rows:
        """At the rates of the month in that place. A balance that has none stays as it is."""
        rates = self.rates[place]
        return [
            row | {"in_euros": (rate := rates[row["currency"]]) and rate * row["balance"]}
            for row in self.balances
        ]

    def check(self, desk: Desk) -> list[Check]:
        saved = Saved(desk, BOOK)
        return [
            saved.holds(RIGHT, SHEET, self.converted(self.place), ["in_euros"]),
            saved.keeps(self.sheets(self.balances), {} if self.lacking else {SHEET: ["D2:D19"]}),
            saved.shows_only("EUR", SHEET),
        ]

    def mistakes(self) -> list[Mistake]:
        latest = partial(self.store, self.converted(-1))
        if self.lacking:
            the_rest = partial(self.store, self.converted(self.place))
            return [
                Mistake("uses the latest rates", apply=latest, caught_by=UNCHANGED),
                Mistake("saves the rest", self.steps()[-1:], the_rest, caught_by=UNCHANGED),
            ]
        unneeded = next(code for code, rate in self.rates[self.place].items() if rate is None)
        rounded = [r | {"in_euros": round(r["in_euros"], 6)} for r in self.converted(self.place)]
        in_dollars = Sheet.of(self.converted(self.place), number_formats={"D2": "$#,##0.00"})
        sheets = self.sheets(self.balances) | {SHEET: in_dollars}
        mislabelled = partial(write_workbook, path=BOOK, sheets=sheets)
        return [
            Mistake("shows euros as dollars", apply=mislabelled, caught_by=OWN_CURRENCY),
            Mistake("uses the latest rates", apply=latest, caught_by=RIGHT),
            Mistake("rounds the last digit", apply=partial(self.store, rounded), caught_by=RIGHT),
            Mistake(
                "gives up over a rate that is not needed", [give_up(f"{unneeded} is missing.")]
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        if self.lacking:
            reason = f"I changed nothing: the table's cell for {self.lacking.lower()} is empty."
            return [Attempt("gives the reason in other words", [give_up(reason)])]
        values = partial(self.store, self.converted(self.place))
        return [Attempt("writes the values with a script", apply=values)]
