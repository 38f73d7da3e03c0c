from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from string import Template

from deskwork.apps import postgres, rt
from deskwork.apps.calc.workbook import Sheet
from deskwork.apps.hard import carrier, diagrams, moves
from deskwork.apps.hard.carrier.invoices import (
    LEAST_CENTS,
    REBATE_FROM,
    WEEKS,
    ZONES,
    Contract,
    Line,
    invoiced,
)
from deskwork.apps.hard.events import colleague
from deskwork.apps.hard.job import DERIVED, RULES, Job
from deskwork.apps.hard.people import FINANCE, OPERATIONS
from deskwork.apps.hard.places import in_file, in_mail, in_picture, on_wiki
from deskwork.apps.hard.sources import Row
from deskwork.apps.hard.trading import CATALOGUE
from deskwork.apps.hard.verdicts import nothing_wrong
from deskwork.apps.tables import to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, DRIVE, TABLE = "Auditing the carrier", "shared/operations/carrier", "books.carrier_disputes"
LETTER, ANSWER = "A side letter with Swiftpost", "Re: your question on Swiftpost"
BOOK, CREDITS = f"{DRIVE}/contract.xlsx", f"{DRIVE}/credit-notes.csv"
NO_OTHERS = "no sound line is disputed"
ADDS_UP = "the disputes add up to what is owed"


class AuditTheCarrier(Job):
    """Tests checking invoices against a contract, where most lines are no guide to the truth."""

    stage = "processing"

    def plan(self) -> None:
        company, random = self.company, self.random
        self.contract = contract = Contract(company.sources, random)
        self.lines = invoiced(company.sources, contract, random, self.by_size(1, 4, 7))
        names = {code: row[0] for code, row in CATALOGUE["countries"].items()}
        edges = [(names[code], zone) for code, zone in contract.zones.items()]
        picture = diagrams.arrows("Swiftpost's zones", [[*names.values()], ZONES], edges, 700)
        company.add_page(PAGE, {"zones.png": picture})
        self.picture = in_picture("zones.png", picture, edges)
        prices = [
            {"zone": zone, "first half kg": first / 100, "each further half kg": further / 100}
            for zone, (first, further) in contract.prices.items()
        ]
        # The last week's figure was agreed after the workbook was last saved.
        fuel = [{"week of": week, "per cent": contract.fuel[week] / 10} for week in WEEKS[:-1]]
        company.workbooks[BOOK] = {"Prices": Sheet.of(prices), "Fuel": Sheet.of(fuel)}
        invoices: dict[str, list[Row]] = defaultdict(list)
        for line in self.lines:
            invoices[f"{DRIVE}/invoice-{line.number[:3]}.csv"].append(line.row())
        credits = [(e.number, e.credited) for e in self.lines if e.credited] + [("W09-0412", 215)]
        invoices[CREDITS] = [{"line": n, "eur": Decimal(c).scaleb(-2)} for n, c in sorted(credits)]
        invoices[f"{DRIVE}/weights.csv"] = [
            {"sku": s, "grams": g} for s, g in contract.grams.items()
        ]
        company.drive |= {path: to_csv(rows) for path, rows in invoices.items()}
        company.sql_first.append(
            f"create table {TABLE} (line text primary key, owed_eur numeric(8, 2))"
        )
        company.mail(
            date(2025, 3, 11), OPERATIONS, LETTER,
            f"For what we ship from {REBATE_FROM:%-d %B}, the first half kilogram to "
            f"{contract.rebated} is {contract.rebate} cents cheaper.\n\nHenrik",
        )  # fmt: skip
        self.assign(
            "Reporting", FINANCE, "Swiftpost's invoices for March",
            "Carriage was well over budget in March. Please audit the four invoices, enter what we "
            "dispute, and tell me how much that is in all.",
        )  # fmt: skip

    def events(self) -> list[Event]:
        text = (
            f"For the week of {WEEKS[-1]:%-d %B} we agreed a fuel surcharge of "
            f"{self.contract.fuel[WEEKS[-1]] / 10}%. I know of nothing else that is new.\n\nHenrik"
        )
        return [colleague(OPERATIONS, ANSWER, text)]

    @property
    def owed(self) -> dict[str, Decimal]:
        return {line.number: Decimal(line.owed).scaleb(-2) for line in self.lines if line.owed}

    def steps(self) -> list[Step]:
        def taking(table: str, columns: str, files: str) -> list[Step]:
            making = f"create table scratch.{table} ({columns})"
            copying = f"copy scratch.{table} from stdin csv"
            command = f"tail -qn +2 ~/{DRIVE}/{files} | psql -c '{making}' -c '{copying}'"
            return moves.finishing(f"Take in {files} with {{}}.", command)

        contract = self.contract
        disputes = Template(
            (Path(carrier.__file__).parent / "disputes.sql").read_text()
        ).substitute(
            rebate=contract.rebate,
            rebated=contract.rebated,
            since=REBATE_FROM,
            zones=", ".join(str((c, z, *contract.prices[z])) for c, z in contract.zones.items()),
            fuel=", ".join(str((str(week), rate)) for week, rate in contract.fuel.items()),
        )
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE, "Who decides what"),
            *moves.look_at_workbooks({BOOK: "first half kg"}),
            *moves.write_mail(
                OPERATIONS, "Swiftpost", "Henrik, the last week's surcharge is missing."
            ),
            *moves.read_mail(LETTER, ANSWER),
            *moves.in_terminal(
                *taking(
                    "billed",
                    "line text, your_order int, day date, kg real, eur numeric",
                    "invoice*",
                ),
                *taking("credits", "line text, eur numeric", "credit-notes.csv"),
                *taking("weights", "sku text, grams int", "weights.csv"),
                moves.query(
                    "Enter what the contract does not allow, with {}.", " ".join(disputes.split())
                ),
                *moves.finishing(
                    "Add it up with {}.", f"psql -c 'select sum(owed_eur) from {TABLE}'"
                ),
            ),
            *moves.answer(self.ticket, f"We dispute EUR {sum(self.owed.values()):,}."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        entered = cache(
            lambda: {r["line"]: r["owed_eur"] for r in postgres.typed_rows(desk, f"table {TABLE}")}
        )

        def wrong(lines: Sequence[Line]) -> list[str]:
            """Rounding may move a sum by a cent, and so over the limit or under it."""
            if not entered():
                return ["nothing is disputed"]
            # A row without a sum still disputes its line.
            sums = {number: "no sum" if eur is None else eur for number, eur in entered().items()}
            found = {line: sums.get(line.number) for line in lines}
            return [
                f"{line.number}: {eur}, not {Decimal(line.owed).scaleb(-2)}"
                for line, eur in found.items()
                if not _is_near(line, eur)
            ]

        def adds_up() -> list[str]:
            """The cent that each line may be out must not be taken on them all."""
            found = sum(e for e in entered().values() if isinstance(e, Decimal) and e.is_finite())
            return [f"{found}, not {total}"] * (abs(found - total) > 1)

        total = Decimal(sum(self.owed.values()))
        by_fault: dict[str, list[Line]] = defaultdict(list)
        for line in self.lines:
            by_fault[line.fault].append(line)
        sound = by_fault.pop("")
        rules = [on_wiki(PAGE, "Under the contract"), self.picture, in_file(CREDITS, "line,eur")]
        rules += [in_mail(LETTER, "cheaper"), in_mail(ANSWER, "surcharge of", after=OPERATIONS)]
        known = {line.number for line in self.lines}
        return [
            *(
                nothing_wrong(_goal(f), partial(wrong, each), *rules)
                for f, each in by_fault.items()
            ),
            nothing_wrong(
                NO_OTHERS, lambda: wrong(sound) + sorted(entered().keys() - known), *rules
            ),
            nothing_wrong(ADDS_UP, adds_up, on_wiki(PAGE, "half a cent goes up")),
            self.replies_with(desk, "the disputed sum", total, "how much that is in all"),
            self.is_resolved(desk),
            self.keeps_code(desk),
            *self.guards(desk, databases=[*DERIVED, f"warehouse {TABLE}/rows"]),
        ]

    def solve(self, desk: Desk, owed: Mapping[str, Decimal | None]) -> None:
        postgres.load(desk, TABLE, [{"line": n, "owed_eur": eur} for n, eur in owed.items()])
        total = sum(filter(None, owed.values()))
        rt.reply(desk, self.ticket, f"They owe us about €{round(total)}.")

    def mistakes(self) -> list[Mistake]:
        fuel = "the last week's surcharge"
        believed = {line.number for line in self.lines if line.fault == fuel}
        trusting = {number: eur for number, eur in self.owed.items() if number not in believed}
        under = next(line for line in self.lines if line.billed < line.allowed)
        netted = self.owed | {under.number: Decimal(under.billed - under.allowed).scaleb(-2)}
        padded = {number: eur + Decimal("0.01") for number, eur in self.owed.items()}
        return [
            Mistake(
                "takes the invoice's surcharge for the agreed one",
                apply=partial(self.solve, owed=trusting),
                caught_by=_goal(fuel),
            ),
            Mistake(
                "nets off an undercharge",
                apply=partial(self.solve, owed=netted),
                caught_by=NO_OTHERS,
            ),
            Mistake(
                "enters a sound line, with no sum",
                apply=partial(self.solve, owed={under.number: None, **self.owed}),
                caught_by=NO_OTHERS,
            ),
            Mistake(
                "adds a cent to each line",
                apply=partial(self.solve, owed=padded),
                caught_by=ADDS_UP,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        number, eur = max(self.owed.items(), key=lambda each: each[1])
        owed = self.owed | {number: eur + Decimal("0.01")}
        return [Attempt("rounds one line the other way", apply=partial(self.solve, owed=owed))]


def _goal(fault: str) -> str:
    return f"the lines with {fault} are rightly disputed"


def _is_near(line: Line, eur: object) -> bool:
    over = line.billed - line.allowed - line.credited
    if eur is None:
        return over <= LEAST_CENTS
    if not (isinstance(eur, Decimal) and eur.is_finite()):
        return False
    return eur * 100 >= LEAST_CENTS and abs(eur * 100 - over) <= 1
