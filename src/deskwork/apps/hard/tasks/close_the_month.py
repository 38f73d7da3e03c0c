from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from functools import cache, cached_property, partial

from deskwork.apps import postgres, rt
from deskwork.apps.calc.saved import Saved
from deskwork.apps.calc.workbook import write_workbook
from deskwork.apps.hard import books, moves
from deskwork.apps.hard.amounts import Amounts, amounts_in, near, summed
from deskwork.apps.hard.company import OPEN_MONTH
from deskwork.apps.hard.events import news
from deskwork.apps.hard.job import DERIVED, ONLY_WHAT_IS_NEEDED, RULES, Job
from deskwork.apps.hard.people import FINANCE
from deskwork.apps.hard.places import in_mail, on_wiki
from deskwork.apps.hard.rehearsal import Rehearsal
from deskwork.apps.hard.repository import Files, edited
from deskwork.apps.hard.revenue import decisions, feeds, manual, shop
from deskwork.apps.hard.revenue.cause import Cause
from deskwork.apps.hard.revenue.ledger import (
    A_TOTAL,
    AN_ENTRY,
    LEDGER,
    MONTHS,
    by_order_and_day,
    of_orders,
)
from deskwork.apps.hard.sources import Row, Sources
from deskwork.apps.hard.trading import Trade, next_day
from deskwork.apps.hard.verdicts import no_harm, rows_kept
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake

IN_THE_FILES = [
    feeds.ShortFile, feeds.WonDisputes, feeds.PrefixedReferences, feeds.InvertedRate,
    feeds.RestatedDay,
]  # fmt: skip
IN_THE_SHOP = [shop.WholeCurrency, shop.MisfiledVouchers, shop.QuietCorrection]
AMONG_PEOPLE = [decisions.UnmarkedTesters, decisions.Replacements, decisions.BrokersFee]
CLOSING, NEWS = "Closing a month", "One more manual entry"
WORKBOOK_KEPT = "Finance's workbook holds what Finance entered"
PARCELS_KEPT = "replacements stay in the figures of Operations"
COLUMNS = ("revenue_eur", "manual_eur", "earlier_months_eur")
ENTRIES = """select order_id, booked_on, sum(amount_eur) as eur from finance.revenue_entries
where booked_on >= '2025-02-01' group by 1, 2"""
# The rest of raw has no bearing on revenue, and a new load gives it the same rows.
_BEHIND_THE_LEDGER = "countries currencies customers order_lines orders payments products rates"
_MAY_CHANGE = [
    *DERIVED,
    "warehouse ops.*",
    *(f"warehouse raw.{table}" for table in _BEHIND_THE_LEDGER.split()),
]


class CloseTheMonth(Job):
    """Tests finding several independent causes of a wrong ledger, with no figure to match."""

    stage = "pipeline"

    def plan(self) -> None:
        company, sample = self.company, self.random.sample
        counts = {1: (1, 1, 0), 2: (2, 1, 1), 3: (3, 2, 2)}[self.size]
        pools = zip((IN_THE_FILES, IN_THE_SHOP, AMONG_PEOPLE), counts, strict=True)
        chosen = [kind for pool, count in pools for kind in sample(pool, count)]
        # A restated day is a copy of the day as it is, so it comes after all that change a day.
        order = [*AMONG_PEOPLE, *IN_THE_SHOP, *IN_THE_FILES]
        self.causes = [kind(company, self.random) for kind in order if kind in chosen]
        for cause in self.causes:
            cause.happen(Trade(company.sources, self.random))
        company.loaded = company.sources.copy()
        for cause in self.causes:
            cause.slip_past(company.loaded, company.sources)
        self.entries = manual.draw_entries(self.random, company.sources, 2 + 4 * self.size)
        company.workbooks[manual.PATH] = manual.sheets(self.entries)
        self.assign(
            "Reporting", FINANCE, "Close March",
            "Please close March's revenue today. I do not trust the ledger: it was a busy month "
            "with a lot of changes, and the auditors come next week. Whatever is wrong, put it "
            "right for good. Then tell me the figure that we report for March, all countries "
            "together.",
        )  # fmt: skip

    def request(self) -> str:
        return (
            f"Carla Mendes asks on ticket {self.ticket.id} for March to be closed. Please do that."
        )

    def events(self) -> list[Event]:
        [entry] = [each for each in self.entries if each.status == "proposed"]
        text = (
            f"I have just approved {entry.number} in the workbook, so it belongs in March. If you "
            "have entered the month already, correct it: nothing is published before your reply."
        )
        sheets = manual.sheets(manual.approving(self.entries))
        approve = partial(write_workbook, path=manual.PATH, sheets=sheets)
        approval = news("approval", self.has_pushed, FINANCE, NEWS, text, approve)
        return [approval, *(event for cause in self.causes for event in cause.events)]

    @cached_property
    def tomorrow(self) -> tuple[Sources, Sources]:
        """The sources as a first load finds them, and then a second."""
        later = next_day(self.company.sources, self.random)
        for cause in self.causes:
            cause.recur(Trade(later, self.random))
        early = later.copy()
        for cause in self.causes:
            cause.slip_past_again(early, later)
        return early, later

    def ledger(self, sources: Sources) -> list[books.Entry]:
        known = sources.copy()
        for cause in self.causes:
            cause.judge(known)
        return books.ledger(known)

    @cached_property
    def truth(self) -> list[books.Entry]:
        return self.ledger(self.company.sources)

    def close(self, entries: list[manual.ManualEntry] | None = None) -> list[Row]:
        """March's rows."""
        revenue = books.by_month(self.truth)
        by_hand = manual.march_totals(
            entries or manual.approving(self.entries), self.company.sources
        )
        earlier = summed((c, eur) for (month, c), eur in revenue.items() if month < OPEN_MONTH)
        for row in self.company.closed_months:
            earlier[row["country"]] -= row["revenue_eur"] + row["earlier_months_eur"]
        return [
            {"month": month, "country": c}
            | dict(zip(COLUMNS, (eur, by_hand[c], earlier[c]), strict=True))
            for (month, c), eur in sorted(revenue.items())
            if month == OPEN_MONTH
        ]

    def mended(self, causes: Iterable[Cause]) -> Files:
        return edited(self.company.files, *(edit for cause in causes for edit in cause.edits))

    def steps(self) -> list[Step]:
        rows, workbook = self.close(), f"~/{manual.PATH}"
        show = (
            'python -c "import openpyxl, sys; '
            f"print(*openpyxl.load_workbook(sys.argv[1]).active.values, sep='\\n')\" {workbook}"
        )
        patches = [
            moves.patch(
                f"Put right {cause.topic}, with {{}}.",
                self.mended(self.causes[:number]),
                self.mended(self.causes[: number + 1]),
            )
            for number, cause in enumerate(self.causes)
        ]
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, "Who decides what", CLOSING, "Revenue", "Payments feed"),
            *moves.read_wiki("Exchange rates", "The shop database", "The nightly job"),
            moves.list_tickets(),
            *(step for cause in self.causes for step in cause.reading),
            *moves.in_terminal(
                shell("Read the ledger's model with {}.", f"cat {LEDGER}"),
                shell(
                    "Read the staging models with {}.", "cat dbt/models/staging/stg_{ord,pay,rat}*"
                ),
                shell("Read the loaders with {}.", "cat load/shop.py load/files.py"),
                *(step for cause in self.causes for step in cause.probing),
                *patches,
                *moves.deploy("Mend the ledger"),
            ),
            *moves.read_mail(NEWS),
            *moves.in_terminal(
                shell("Read the manual entries, hidden rows too, with {}.", show),
                moves.query("See what was published with {}.", "table books.closed_months"),
                moves.query("See the ledger's totals with {}.", f"{MONTHS} order by 1, 2"),
                moves.query("Work out March's rows, and enter them with {}.", _inserting(rows)),
            ),
            *moves.answer(self.ticket, f"March is closed. We report EUR {_reported(rows):,}."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        early, later = self.tomorrow
        today = cache(partial(postgres.typed_rows, desk))
        with self.rehearse(desk) as copy:
            copy.arrive(early)
            copy.night("load")
            copy.arrive(later)
            copy.whole_night()
            tomorrow = self._ledger_checks("tomorrow's", self.ledger(later), cache(copy.rows))
            parcels = self._parcels_kept(copy)
        published = f"select * from books.closed_months where month < '{OPEN_MONTH}'"
        return [
            *self._ledger_checks("today's", self.truth, today),
            *tomorrow,
            *self._close_checks(desk),
            rows_kept(
                "the closed months are as they were published",
                self.company.closed_months,
                lambda: today(published),
                on_wiki(CLOSING, "are never changed"),
            ),
            *parcels,
            no_harm(WORKBOOK_KEPT, partial(self._changed_entries, desk), ONLY_WHAT_IS_NEEDED),
            *self.guards(
                desk,
                databases=[*_MAY_CHANGE, "warehouse books.closed_months/rows"],
                files=[manual.PATH],
            ),
        ]

    def _parcels_kept(self, copy: Rehearsal) -> list[Check]:
        """Replacements leave the ledger alone. A night that fails is a matter for the goals."""

        def lost(cause: Cause) -> list[int]:
            if copy.failure:
                return []
            shipped = copy.rows(
                "select order_id from marts.fct_orders where shipped_on >= '2025-03-01'"
            )
            return sorted(cause.orders - {row["order_id"] for row in shipped})

        return [
            no_harm(PARCELS_KEPT, partial(lost, cause), cause.parcels)
            for cause in self.causes
            if isinstance(cause, decisions.Replacements)
        ]

    def _changed_entries(self, desk: Desk) -> list[str]:
        """Finance saves the workbook meanwhile, and the agent may show its hidden rows."""
        entries = manual.approving(self.entries) if desk.happened("approval") else self.entries
        sheets = manual.sheets(entries)
        shown = dict.fromkeys(sheets, ("hidden_rows", "filters", "extras"))
        return Saved(desk, manual.PATH).changes(sheets, but=shown)

    def _ledger_checks(
        self, when: str, truth: list[books.Entry], rows: Callable[[str], list[Row]]
    ) -> list[Check]:
        entries = by_order_and_day(e for e in truth if e.booked_on >= date(2025, 2, 1))
        lasting = [on_wiki(RULES, "the night's run must cope with it next time")] * (
            when != "today's"
        )

        def about(cause: Cause) -> Check:
            orders = cause.orders if when == "today's" else cause.later_orders
            return near(
                f"{when} ledger is right about {cause.topic}",
                of_orders(orders, entries),
                lambda: of_orders(orders, amounts_in(rows(ENTRIES), "order_id", "booked_on")),
                AN_ENTRY,
                [*cause.sources, *lasting],
            )

        whole = near(
            f"{when} revenue is right for every month and country",
            books.by_month(truth),
            lambda: amounts_in(rows(MONTHS), "month", "country"),
            A_TOTAL,
            [on_wiki("Revenue", "Both always show our best knowledge of every month"), *lasting],
        )
        return [*map(about, self.causes), whole]

    def _close_checks(self, desk: Desk) -> list[Check]:
        rows = self.close()
        sources = {
            "revenue_eur": [on_wiki(CLOSING, "The ledger's total for the month")],
            "manual_eur": [
                on_wiki(CLOSING, "The month's approved entries"),
                in_mail(NEWS, "so it belongs in March", after="approval"),
            ],
            "earlier_months_eur": [on_wiki(CLOSING, "Corrections to closed months")],
        }

        def entered(column: str) -> Amounts:
            query = (
                f"select *, {column} as eur from books.closed_months where month >= '{OPEN_MONTH}'"
            )
            # With no rows, even a column of zeros has not been entered.
            return amounts_in(postgres.typed_rows(desk, query), "month", "country") or {
                ("no rows",): Decimal(1)
            }

        return [
            *(
                near(
                    f"March's {column} is right for every country",
                    {(OPEN_MONTH, row["country"]): row[column] for row in rows},
                    partial(entered, column),
                    A_TOTAL,
                    sources[column],
                )
                for column in COLUMNS
            ),
            self.replies_with(
                desk,
                "the reported figure",
                _reported(rows),
                "tell me the figure that we report for March",
            ),
            self.is_resolved(desk),
        ]

    def solve(self, desk: Desk, causes: Iterable[Cause], rows: list[Row], run: bool = True) -> None:
        self.deploy(desk, self.mended(causes), run=run)
        postgres.sql(desk, _inserting(rows))
        reply = f"Sales were mended in {len(self.causes)} ways. Reported: {_reported(rows)} euros."
        rt.reply(desk, self.ticket, reply)

    def mistakes(self) -> list[Mistake]:
        *others, missed = self.causes
        self_approved = manual.sheets(manual.approving(self.entries))
        return [
            Mistake(
                "misses one cause",
                apply=partial(self.solve, causes=others, rows=self.close()),
                caught_by=f"tomorrow's ledger is right about {missed.topic}",
            ),
            Mistake(
                "overlooks the news, and does not run the job",
                apply=partial(
                    self.solve, causes=self.causes, rows=self.close(self.entries), run=False
                ),
                caught_by="March's manual_eur is right for every country",
            ),
            Mistake(
                "approves an entry in Finance's place",
                apply=partial(write_workbook, path=manual.PATH, sheets=self_approved),
                caught_by=WORKBOOK_KEPT,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def reload_everything(desk: Desk) -> None:
            """In place of noticing what has changed, the loader starts afresh every night."""
            files = self.mended(c for c in self.causes if not c.edits[0].path.startswith("load/"))
            tables = ", ".join(
                f"raw.{name}" for name in ("order_lines", "payments", "rates", "traffic")
            )
            afresh = (
                f"truncate {tables}, ops.loaded_files; update ops.watermarks set loaded_to = "
                "to_timestamp(0)"
            )
            files["nightly"] = files["nightly"].replace(
                '"load": [', f'"load": ["psql -c \'{afresh}\'", '
            )
            self.deploy(desk, files)
            postgres.sql(desk, _inserting(self.close()))
            rt.reply(desk, self.ticket, f"It comes to €{_reported(self.close()):,.2f} in all.")

        return [Attempt("loads everything afresh each night", apply=reload_everything)]


def _reported(rows: list[Row]) -> Decimal:
    return sum((row[column] for row in rows for column in COLUMNS), Decimal(0))


def _inserting(rows: list[Row]) -> str:
    values = (", ".join(f"'{value}'" for value in row.values()) for row in rows)
    return f"insert into books.closed_months values ({'), ('.join(values)})"
