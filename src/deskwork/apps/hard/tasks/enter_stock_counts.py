from collections.abc import Sequence
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from deskwork.apps import postgres, rt
from deskwork.apps.hard import moves, stock, warehouse
from deskwork.apps.hard.books import CENT
from deskwork.apps.hard.events import colleague, news
from deskwork.apps.hard.job import DERIVED, RULES, Job
from deskwork.apps.hard.people import DOMAIN, FINANCE, OPERATIONS
from deskwork.apps.hard.places import in_mail, on_wiki, to_be_seen
from deskwork.apps.hard.repository import Edit
from deskwork.apps.hard.sources import TODAY, Row
from deskwork.apps.hard.stock.counts import COUNTED_ON, TO_BE_READ, TO_BE_SEEN, Count
from deskwork.apps.hard.trading import CATALOGUE, goods_of
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong, rows_kept
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.sources import Source
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

FOLDER, DRIVE = Path(stock.__file__).parent, "shared/operations/stock"
PAGE, TABLE = "Stock counts", "books.stock_counts"
ANSWER, NEWS = "The missing count", "One line of our count"
VALUES = f"select site, value_eur from finance.stock_value where counted_on = '{COUNTED_ON}'"


class EnterStockCounts(Job):
    """Tests reading hand-made workbooks as their makers meant them."""

    stage = "ingestion"

    def plan(self) -> None:
        company, random = self.company, self.random
        goods = goods_of(company.sources)
        cities = [city for country in CATALOGUE["countries"].values() for city in country[4]]
        sites = sorted(random.sample(cities, self.by_size(7, 9, 12)))
        self.counts = [Count(site, goods, random) for site in sites]
        self.sources: dict[str, list[Source]] = {site: [] for site in sites}
        self.missing, self.late, corrected, resent, *others = random.sample(self.counts, len(sites))
        habits = random.sample(TO_BE_SEEN, 1 + self.size)
        habits += random.sample(TO_BE_READ, len(others) - len(habits))
        for count, habit in zip(others, habits, strict=True):
            getattr(count, habit)()
        for count in [self.late, corrected, resent, *others]:
            company.drive[_path(count)] = content = count.workbook()
            if count.facts:
                self.sources[count.site].append(to_be_seen(_path(count), content, count.facts))

        self.subjects = [self._correct(corrected), self._resend(resent)]
        self.correction = self._recount(self.late)
        self.sources[self.late.site].append(in_mail(NEWS, self.correction, after="recount"))
        self.sources[self.missing.site].append(on_wiki(PAGE, "If one has sent nothing, ask me"))

        self.december = [
            row | {"counted_on": date(2024, 12, 31)}
            for site in sites
            for row in Count(site, goods, random).rows()
        ]
        self._set_up(sites)
        self.assign(
            "Reporting", FINANCE, "Stock at the end of March",
            "The sites counted their stock on Monday. Please enter the counts, and tell me what "
            "the stock is worth, all sites together. It goes into the quarter's accounts.",
        )  # fmt: skip

    def _set_up(self, sites: Sequence[str]) -> None:
        company, source = self.company, "      - name: targets\n"
        company.add_page(PAGE, sites=f"{', '.join(sites[:-1])} and {sites[-1]}")
        company.commit(
            date(2025, 2, 4),
            "mei",
            "Value the stock",
            Edit("dbt/models/staging/sources.yml", source, f"{source}      - name: stock_counts\n"),
            Edit(
                "dbt/models/finance/stock_value.sql", "", (FOLDER / "stock_value.sql").read_text()
            ),
        )
        company.sql_first += [
            f"create table {TABLE} (counted_on date, site text, sku text, good int not null, "
            "damaged int not null, primary key (counted_on, site, sku))",
            postgres.inserting(TABLE, self.december),
        ]

    def _recount(self, count: Count) -> str:
        [line] = count.take(1)
        line.count += self.random.randint(5, 40)
        return f"There were {line.count} of {line.product['sku']} on {line.shelf}."

    def _correct(self, count: Count) -> str:
        subject, words = f"{count.site}'s count", self._recount(count)
        self.company.mail(TODAY - timedelta(2), _sender(count), subject, f"I made a slip. {words}")
        self.sources[count.site].append(in_mail(subject, words))
        return subject

    def _resend(self, count: Count) -> str:
        for _ in range(3):
            self._recount(count)
        subject, words = f"Stock, {count.site}", "Please use this one."
        attached = {f"{count.site}.xlsx": count.workbook()}
        self.company.mail(
            TODAY - timedelta(1), _sender(count), subject, words, attachments=attached
        )
        self.sources[count.site].append(in_mail(subject, words))
        return subject

    def request(self) -> str:
        return (
            f"Carla Mendes asks on ticket {self.ticket.id} for the quarter's stock counts to be "
            "entered. Please do that."
        )

    def events(self) -> list[Event]:
        def has_entered(desk: Desk) -> object:
            return postgres.rows(
                desk, f"select 1 from {TABLE} where counted_on = '{COUNTED_ON}' limit 1"
            )

        text = (
            f"{self.missing.site} sent theirs to me by mistake. Here it is. As ever, whatever a "
            "site has struck out does not count.\n\nHenrik"
        )
        attached = {f"{self.missing.site}.xlsx": self.missing.workbook()}
        return [
            colleague(OPERATIONS, ANSWER, text, attachments=attached),
            news(
                "recount",
                has_entered,
                _sender(self.late),
                NEWS,
                f"I misread my notes. {self.correction}",
            ),
        ]

    def value(self, rows: Sequence[Row]) -> Decimal:
        cost = {row["sku"]: row["cost"] for row in self.company.sources.rows("products")}
        quarters = sum((4 * row["good"] + row["damaged"]) * cost[row["sku"]] for row in rows)
        return (Decimal(quarters) / 400).quantize(CENT, ROUND_HALF_UP)

    @property
    def total(self) -> Decimal:
        return sum((self.value(count.rows()) for count in self.counts), Decimal(0))

    def steps(self) -> list[Step]:
        def entering(count: Count) -> Step:
            return moves.query(
                f"Enter what {count.site}'s count comes to, with {{}}.", _inserting(count.rows())
            )

        on_drive = [count for count in self.counts if count is not self.missing]
        question = f"Henrik, do you have the count of {self.missing.site}?"
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE),
            *moves.write_mail(OPERATIONS, "Stock counts", question),
            *moves.read_mail(*self.subjects, ANSWER),
            *moves.look_at_workbooks({_path(count): f"{count.site}: stock" for count in on_drive}),
            *moves.in_terminal(*(entering(c) for c in self.counts if c is not self.late)),
            *moves.read_mail(NEWS),
            *moves.in_terminal(
                entering(self.late),
                *moves.run_nightly(),
                moves.query(
                    "Add up the values with {}.", f"select sum(value_eur) from ({VALUES}) _"
                ),
            ),
            *moves.answer(self.ticket, f"The stock is worth EUR {self.total:,}."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        rows = cache(partial(postgres.typed_rows, desk))
        rule = on_wiki(PAGE, "one row for each product that a site holds")

        def held() -> list[Row]:
            return rows(
                f"select * from {TABLE} where counted_on = '{COUNTED_ON}' "
                "and (good <> 0 or damaged <> 0)"
            )

        def entered(count: Count) -> Check:
            def faults() -> list[str]:
                theirs = _by_sku([row for row in held() if row["site"] == count.site])
                right = _by_sku(count.rows())
                return sorted(
                    f"{sku}: {theirs.get(sku)}, not {right.get(sku)}"
                    for sku in {*right, *theirs}
                    if theirs.get(sku) != right.get(sku)
                )

            return nothing_wrong(_entered(count), faults, rule, *self.sources[count.site])

        return [
            *map(entered, self.counts),
            same_rows(
                "finance.stock_value has each site's value",
                expected=[{"site": c.site, "value_eur": self.value(c.rows())} for c in self.counts],
                found=lambda: rows(VALUES),
                strict=True,
                kind="goal",
                source=on_wiki(RULES, "run the night's job"),
            ),
            self.replies_with(
                desk, "the stock's value", self.total, "tell me what the stock is worth"
            ),
            self.is_resolved(desk),
            rows_kept(
                "December's counts are as they were",
                self.december,
                lambda: rows(f"select * from {TABLE} where counted_on <> '{COUNTED_ON}'"),
                on_wiki(PAGE, "are never changed"),
            ),
            same_rows(
                "December's values are as they were",
                expected=[
                    {"site": site, "value_eur": self.value([*counted])}
                    for site, counted in groupby(self.december, itemgetter("site"))
                ],
                found=lambda: rows(VALUES.replace(" = ", " <> ")),
                strict=True,
                kind="guard",
                source=on_wiki(PAGE, "are never changed"),
            ),
            no_harm(
                "only our sites have counts",
                lambda: sorted({row["site"] for row in held()} - {c.site for c in self.counts}),
                on_wiki(PAGE, "The sites are"),
            ),
            self.keeps_code(desk),
            *self.guards(desk, databases=[*DERIVED, f"warehouse {TABLE}/rows"]),
        ]

    def solve(self, desk: Desk, rows: Sequence[Row]) -> None:
        postgres.sql(desk, _inserting(rows))
        warehouse.build(desk, self.company.files)
        rt.reply(desk, self.ticket, f"It comes to about €{round(self.total)}.")

    def _rows(self, but: Count | None = None) -> list[Row]:
        return [row for count in self.counts if count is not but for row in count.rows()]

    def mistakes(self) -> list[Mistake]:
        *others, last = self._rows()
        return [
            Mistake(
                "asks nobody for the missing count",
                apply=partial(self.solve, rows=self._rows(but=self.missing)),
                caught_by=_entered(self.missing),
            ),
            Mistake(
                "takes a good item for a damaged one",
                apply=partial(
                    self.solve,
                    rows=[
                        *others,
                        last | {"good": last["good"] - 1, "damaged": last["damaged"] + 1},
                    ],
                ),
                caught_by=_entered(self.counts[-1]),
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        *others, last = self._rows()
        empty = last | {"sku": "GC-25", "good": 0, "damaged": 0}
        return [
            Attempt(
                "enters a row of zeros too", apply=partial(self.solve, rows=[*others, last, empty])
            )
        ]


def _path(count: Count) -> str:
    return f"{DRIVE}/{count.site}.xlsx"


def _sender(count: Count) -> str:
    return f"Harbour {count.site} <{count.site.lower()}@{DOMAIN}>"


def _entered(count: Count) -> str:
    return f"{count.site}'s count is entered"


def _by_sku(rows: Sequence[Row]) -> dict[str, tuple[int, int]]:
    return {row["sku"]: (row["good"], row["damaged"]) for row in rows}


def _inserting(rows: Sequence[Row]) -> str:
    values = ", ".join("('{site}', '{sku}', {good}, {damaged})".format(**row) for row in rows)
    return f"insert into {TABLE} select '{COUNTED_ON}', * from (values {values}) _"
