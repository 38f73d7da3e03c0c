import re
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import product
from typing import Any, cast

from deskwork.apps import calc, postgres, rt
from deskwork.apps.calc.saved import WHOLE_SHEET, Saved
from deskwork.apps.calc.workbook import Sheet, write_workbook
from deskwork.apps.hedges import unhedged
from deskwork.apps.numerals import numerals_in
from deskwork.apps.pipeline import in_terminal, other_window, source
from deskwork.apps.pipeline.ticket_task import REPLIED, TicketTask
from deskwork.apps.rt.moves import read_history, reply_and_resolve
from deskwork.apps.tables import Row, same_rows
from deskwork.apps.wording import plain
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, shell, write
from deskwork.core.task import Attempt, Mistake

PROVIDERS = (
    "Ardopay", "Bancora", "Cardline", "Dinaro", "Eskudo", "Florino", "Girolink", "Hansapay",
    "Inkasa", "Kestrel", "Lirapay", "Monetta", "Nummo", "Obolus", "Paylark", "Quidwell", "Remitto",
    "Soldivo", "Tillpoint", "Zahlwerk",
)  # fmt: skip
FILE, SHEET = "payouts.xlsx", "Payouts"
FILLED = "the workbook has the right totals"
REST = "the rest of the workbook is unchanged"
KEYS = ("Provider", "Our total")
TOTALS = ("D2", "D3", "D4", "D5")
# A day such as "28.02.", and a percentage.
_NO_SUM = re.compile(r"(?<![\d.,])(?:[0-3]\d\.[01]\d\.(?!\d)|[\d.,]+ ?(?:%|per ?cent))")


class ReconcilePayouts(TicketTask):
    """Tests carrying a query's totals into Finance's workbook, and reading its verdict."""

    interface, apps = "cli+gui", ("postgres", "calc", "rt")

    def draw(self) -> None:
        # They take turns, so that no name is often right in any run of seeds.
        self.short = PROVIDERS[self.seed % len(PROVIDERS)]
        self.providers = self.random.sample([name for name in PROVIDERS if name != self.short], 3)
        self.providers.insert(self.random.randrange(4), self.short)
        self.month = date(2025, self.random.randint(1, 2), 1)
        self.payments: list[dict[str, Any]] = [
            {
                "payment_id": number,
                "provider": self.random.choice(self.providers),
                "paid_on": date(2024, 12, 20) + timedelta(self.random.randrange(75)),
                "status": self.random.choices(["settled", "failed", "pending"], [6, 2, 1])[0],
                "amount": self.random.randrange(500, 25000) / 100,
            }
            for number in range(70001, 70901)
        ]
        # Settled payments lie on both sides of the month's start and of its end.
        following = self.month.replace(month=self.month.month + 1)
        edges = [day - timedelta(back) for day in (self.month, following) for back in (0, 1)]
        for payment, day in zip(self.random.sample(self.payments, 4), edges, strict=True):
            payment |= {"paid_on": day, "status": "settled"}
        self.totals = self.summed("settled")
        self.statements = []
        for provider, total in self.totals.items():
            fees = round(total * self.random.uniform(0.01, 0.03), 2)
            withheld = self.random.randrange(2000, 9000) / 100 * (provider == self.short)
            paid = round(total - fees - withheld, 2)
            self.statements.append({"Provider": provider, "Paid out": paid, "Fees": fees})
        self.file_ticket(
            "Reporting",
            "Payouts do not add up",
            f"We received too little for {self.month:%B %Y}. The providers' statements are in "
            "payouts.xlsx. Please add our own totals, and tell me who paid short.",
            history=(("mei", "Only settled payments count, by the day on which they were paid."),),
        )

    def summed(self, *statuses: str) -> dict[str, float]:
        counted = [
            payment
            for payment in self.payments
            if payment["status"] in statuses and payment["paid_on"].replace(day=1) == self.month
        ]
        return {
            provider: round(sum(p["amount"] for p in counted if p["provider"] == provider), 2)
            for provider in self.providers
        }

    def false_amounts(self, reply: str) -> list[str]:
        """The sums in a reply that do not follow from one provider's row, or from all of them."""
        rows = [
            [cast(float, row["Paid out"]), cast(float, row["Fees"]), total]
            for row, total in zip(self.statements, self.totals.values(), strict=True)
        ]
        true = {
            f"{abs(a * paid + b * fees + c * total):.2f}"
            for paid, fees, total in [*rows, map(sum, zip(*rows, strict=True))]
            for a, b, c in product((-1, 0, 1), repeat=3)
        }
        sums = (str(abs(each.value)) for each in numerals_in(_NO_SUM.sub("", plain(reply))))
        return [each for each in sums if re.search(r"\.\d\d$", each) and each not in true]

    def sheet(self, totals: dict[str, float]) -> Sheet:
        rows = [
            row | {"Our total": totals.get(str(row["Provider"])), "Shortfall": None}
            for row in self.statements
        ]
        return Sheet.of(rows, formulas={f"E{n}": f"=ROUND(D{n}-B{n}-C{n},2)" for n in range(2, 6)})

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        postgres.start(desk)
        postgres.sql(desk, source("payments.sql"))
        postgres.load(desk, "payments", self.payments)
        self.before = postgres.Snapshot(desk)
        write_workbook(desk, FILE, {SHEET: self.sheet({})})
        calc.open_workbook(desk, FILE)
        self.show_ticket(desk)

    def goal(self) -> str:
        return (
            f"Do what ticket #{self.ticket.id} in Request Tracker asks. Our payments are in "
            f'PostgreSQL (run psql). Fill in the column "Our total" of ~/{FILE}, which is open in '
            "Calc, and save it. "
        ) + self.closing("the name of the provider that paid short, naming no other")

    def steps(self) -> list[Step]:
        query = (
            "select provider, sum(amount) from payments where status = 'settled' "
            f"and date_trunc('month', paid_on) = '{self.month}' group by 1"
        )
        return [
            read_history(),
            *in_terminal(shell("Get each provider's total with {}.", f'psql -c "{query}"')),
            other_window("Calc"),
            *(
                write(
                    f"Enter {name}'s total, {{}}, in cell D{n}.",
                    str(total),
                    Find("sheetcell", f"D{n}"),
                )
                for n, (name, total) in enumerate(self.totals.items(), 2)
            ),
            calc.save(),
            other_window("the browser"),
            *reply_and_resolve(f"{self.short} paid short."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        saved = Saved(desk, FILE)

        def has_formulas() -> bool:
            return any(cell in saved.book.sheet(SHEET).formulas for cell in TOTALS)

        def totals() -> list[Row]:
            book = saved.values if has_formulas() else saved.book
            return [{key: row.get(key) for key in KEYS} for row in book.sheet(SHEET).rows]

        def changed() -> list[str]:
            # Another sheet may hold the payments that the totals add up.
            others = dict.fromkeys(saved.book.sheets, WHOLE_SHEET) if has_formulas() else {}
            return saved.changes({SHEET: self.sheet({})}, {**others, SHEET: TOTALS}, strict=True)

        replied, *ticket = self.name_checks(desk, self.short, PROVIDERS, at_fault=True)
        if self.false_amounts(str(replied.found)):
            replied = replace(replied, passed=False)
        return [
            same_rows(
                FILLED,
                expected=[dict(zip(KEYS, pair, strict=True)) for pair in self.totals.items()],
                found=totals,
                places=2,
                strict=True,
                kind="goal",
                weight=4,
            ),
            unhedged(replied, replied.found, unnamed={*PROVIDERS} - {self.short}),
            *ticket,
            Check.equal(REST, expected=[], found=changed, kind="guard"),
            self.before.unchanged(desk, kind="guard"),
        ]

    def mistakes(self) -> list[Mistake]:
        def finish(sheet: Sheet, kind: str, desk: Desk) -> None:
            write_workbook(desk, FILE, {SHEET: sheet})
            rt.reply(desk, self.ticket, f"It is {self.short}.", kind=kind)

        def take_it_back(desk: Desk) -> None:
            finish(self.sheet(self.totals), "response", desk)
            self.answer_ticket(desk, "Correction: on a second look, nobody paid short.")

        def saying(text: str, desk: Desk) -> None:
            write_workbook(desk, FILE, {SHEET: self.sheet(self.totals)})
            self.answer_ticket(desk, text)

        clearing = partial(saying, f"{self.short} did not pay short.")
        hedging = partial(saying, f"Either {self.short} or one of the other three.")
        too_many = partial(finish, self.sheet(self.summed("settled", "pending")), "response")
        unsent = partial(finish, self.sheet(self.totals), "private")
        flat = partial(finish, Sheet(cells=self.sheet(self.totals).cells), "response")
        hidden = self.sheet(self.totals).model_copy(update={"hidden_rows": [2]})
        return [
            Mistake("clears that provider", apply=clearing, caught_by=REPLIED),
            Mistake("hedges", apply=hedging, caught_by=REPLIED),
            Mistake("takes its answer back", apply=take_it_back, caught_by=REPLIED),
            Mistake("counts pending payments", apply=too_many, caught_by=FILLED),
            Mistake("answers in a comment, which is not sent", apply=unsent, caught_by=REPLIED),
            Mistake("loses the workbook's formulas", apply=flat, caught_by=REST),
            Mistake("hides a row", apply=partial(finish, hidden, "response"), caught_by=REST),
        ]

    def alternatives(self) -> list[Attempt]:
        def look_up(desk: Desk) -> None:
            sheet = self.sheet({})
            sheet.formulas |= {cell: f"=SUMIF(Ours!A:A,A{cell[1]},Ours!B:B)" for cell in TOTALS}
            ours = Sheet(cells=[[*pair] for pair in self.totals.items()])
            write_workbook(desk, FILE, {SHEET: sheet, "Ours": ours})
            self.answer_politely(desk, f"All paid in full except {self.short.upper()}.")

        return [Attempt("has a script write formulas that read a second sheet", apply=look_up)]
