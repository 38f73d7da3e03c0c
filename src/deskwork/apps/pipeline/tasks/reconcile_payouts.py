from datetime import date, timedelta
from functools import partial
from typing import Any

from deskwork.apps import calc, postgres, rt
from deskwork.apps.answers import says_names
from deskwork.apps.calc.workbook import Sheet, read_workbook, write_workbook
from deskwork.apps.pipeline import in_terminal, other_window, source
from deskwork.apps.pipeline.ticket_task import REPLIED, TicketTask
from deskwork.apps.rt.moves import read_history, reply_and_resolve
from deskwork.apps.rt.state import Helpdesk
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, shell, write
from deskwork.core.task import Mistake

PROVIDERS = ("Cardline", "Kestrel", "Monetta", "Paylark", "Tillpoint", "Zahlwerk")
FILE, SHEET = "payouts.xlsx", "Payouts"
FILLED = "the workbook has the right totals"


class ReconcilePayouts(TicketTask):
    """Tests carrying a query's totals into Finance's workbook, and reading its verdict."""

    interface, apps = "cli+gui", ("postgres", "calc", "rt")

    def draw(self) -> None:
        self.providers = self.random.sample(PROVIDERS, 4)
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
        self.totals = self.summed("settled")
        self.short = self.random.choice(self.providers)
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
        rt.open_ticket(desk, self.ticket)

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
        helpdesk, wanted = Helpdesk.of(desk), self.sheet(self.totals)
        saved = read_workbook(desk, FILE).sheet(SHEET)
        kept = wanted.formulas.items() <= saved.formulas.items()
        return [
            saved.holds(FILLED, wanted.rows, but=["Shortfall"]),
            Check("the workbook keeps its formulas", kept, found=str(saved.formulas)),
            says_names(REPLIED, helpdesk.last_reply(self.ticket.id), self.short, among=PROVIDERS),
            self.before.unchanged(desk),
            *self.ticket_checks(helpdesk),
        ]

    def mistakes(self) -> list[Mistake]:
        def finish(totals: dict[str, float], kind: str, desk: Desk) -> None:
            write_workbook(desk, FILE, {SHEET: self.sheet(totals)})
            rt.reply(desk, self.ticket, f"It is {self.short}.", kind=kind)

        too_many = partial(finish, self.summed("settled", "pending", "failed"), "response")
        unsent = partial(finish, self.totals, "private")
        return [
            Mistake("counts every payment", apply=too_many, caught_by=FILLED),
            Mistake("answers in a comment, which is not sent", apply=unsent, caught_by=REPLIED),
        ]
