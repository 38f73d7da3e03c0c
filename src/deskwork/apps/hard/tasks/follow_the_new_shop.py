from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from random import Random

from deskwork.apps import postgres, rt
from deskwork.apps.hard import moves, trading, warehouse
from deskwork.apps.hard.events import colleague
from deskwork.apps.hard.job import DERIVED, RULES, Job
from deskwork.apps.hard.new_shop.platform import BOTH_FROM, Platform
from deskwork.apps.hard.orders import orders_of
from deskwork.apps.hard.people import LEAD, PRODUCT, SHOP
from deskwork.apps.hard.places import in_mail, on_ticket, on_wiki
from deskwork.apps.hard.rehearsal import once
from deskwork.apps.hard.repository import Edit, Files, edited
from deskwork.apps.hard.sources import Row, Sources, at
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, LOADER, ANSWER = "The new shop", "load/new_shop.py", "Re: the tills"
# The columns that each goal is about.
COLUMNS = {
    "customers": [
        "name email phone city",
        "country",
        "segment",
        "marketing_consent is_test",
        "created_at",
    ],
    "orders": [
        "customer_id country currency",
        "status",
        "channel",
        "shipping_fee",
        "placed_at",
        "shipped_at",
    ],
    "order_lines": ["order_id product_id quantity", "unit_price discount"],
}
FEEDS = ("payments", "rates", "traffic")
# A new row for a table that is loaded whole, and for one that is loaded by its changes.
_NEWCOMERS: dict[str, Row] = {
    "suppliers": {"name": "Northlight"},
    "products": {"sku": "GC-200", "name": "Gift card 200"},
}
OTHERS, ONLY_READ = "the other tables are loaded as before", "the night only reads the shop"
HISTORY = "the orders from before the new platform are as they were"
Tables = dict[str, dict[int, Row]]


class FollowTheNewShop(Job):
    """Tests learning a mapping from a week of overlap, and carrying it to cases that week lacks."""

    stage = "ingestion"

    def plan(self) -> None:
        self.platform = Platform(self.random)
        self.company.add_page(PAGE)
        recent = self.company.sources.rows("orders")[-2000:]
        self.first_order = min(row["id"] for row in recent if row["placed_at"] >= at(BOTH_FROM))
        self.assign(
            "Pipelines", LEAD, "The shop has moved",
            "Last night's load was the last from the old platform. Please change the loader, so "
            "that from tonight raw goes on as if nothing had happened: the same tables, numbers "
            "and meanings, with no gap and no double. Nothing downstream should have to change.",
        )  # fmt: skip

    @cached_property
    def days(self) -> list[tuple[Sources, list[Row]]]:
        """The sources after each coming day, with the lines that customers have taken out."""
        random, sources, days = Random(f"new shop:{self.seed}"), self.company.sources, []
        for _ in range(self.by_size(1, 2, 2)):
            sources = trading.next_day(sources, random)
            for row in filter(self.platform.is_at_till, sources.rows("orders")[-500:]):
                sources.change("orders", row["id"], channel=self.platform.tills)
            for row in random.sample(sources.rows("customers"), 20):
                changed = {"marketing_consent": not row["marketing_consent"]}
                sources.change("customers", row["id"], **changed, updated_at=at(sources.day, 15))
            days.append((sources, list[Row]()))
        last, removed = days[-1]
        waiting = [o for o in orders_of(last) if o.row["status"] == "placed" and len(o.lines) > 1]
        for order in waiting[:8]:
            line = last.shop["order_lines"].pop(order.lines[-1]["id"])
            removed.append(line | {"updated_at": at(last.day, 23, 59)})
        for table, given in _NEWCOMERS.items():
            row = last.rows(table)[-1]
            new = row | given | {"updated_at": at(last.day, 16)}
            last.add(table, **{column: new[column] for column in row if column != "id"})
        return days

    def lay_out(self, desk: Desk) -> None:
        super().lay_out(desk)
        warehouse.in_shop(desk, self.platform.sql(self.company.sources, []))
        [self._history] = postgres.typed_rows(desk, f"select {self._digests}")

    @property
    def _digests(self) -> str:
        """Of the rows that only the old platform has, which are too many to compare one by one."""
        return ", ".join(
            f"(select sum(hashtext((id, {', '.join(' '.join(COLUMNS[table]).split())})::text)) "
            f"from raw.{table} where {key} < {self.first_order}) as old_{table}"
            for table, key in (("orders", "id"), ("order_lines", "order_id"))
        )

    def events(self) -> list[Event]:
        answer = (
            f"We have settled that a sale at a till has the channel '{self.platform.tills}'."
            " The rest is as on the wiki."
        )
        return [
            *(colleague(user, ANSWER, answer) for user in (SHOP, PRODUCT)),
            colleague(LEAD, ANSWER, answer, self.ticket),
        ]

    def _files(self, *edits: Edit) -> Files:
        return edited(
            self.company.files,
            Edit(LOADER, "", self.platform.loader()),
            Edit("load/shop.py", '"customers", "orders", "order_lines", ', ""),
            Edit(
                "nightly",
                '"python -m load.shop", ',
                '"python -m load.shop", "python -m load.new_shop", ',
            ),
            *edits,
        )

    def steps(self) -> list[Step]:
        probes = [
            *(f"select * from v2.{t} limit 8" for t in ("accounts", "sales", "items", "parcels")),
            "select * from customers order by id limit 8",
            f"select * from orders where id >= {self.first_order} order by id limit 8",
            f"select * from order_lines where order_id >= {self.first_order} order by id limit 8",
            "select state, source, count(*) from v2.sales group by 1, 2 order by 1, 2",
            "select kind, vat_percent, count(*) from v2.items group by 1, 2 order by 1, 2",
        ]
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(
                RULES, PAGE, "The shop database", "The nightly job", "Who decides what"
            ),
            *moves.write_mail(SHOP, "The tills", "Dev, which channel does a sale at a till have?"),
            *moves.read_mail(ANSWER),
            *moves.in_terminal(
                *(moves.query("Compare the platforms with {}.", probe, "shop") for probe in probes),
                moves.patch("Write the loader with {}.", self.company.files, self._files()),
                *moves.finishing("Try it with {}.", "./nightly load"),
                *moves.publish("Load from the shop's new platform"),
            ),
            *moves.answer(self.ticket, "The loader reads the new platform from tonight."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        last = self.days[-1][0].shop
        since = {"customers": "true", "orders": f"id >= {self.first_order}"}
        since["order_lines"] = f"order_id >= {self.first_order}"
        right: Tables = {
            "customers": last["customers"],
            "orders": {n: row for n, row in last["orders"].items() if n >= self.first_order},
            "order_lines": {
                n: r for n, r in last["order_lines"].items() if r["order_id"] >= self.first_order
            },
        }

        frozen = {table: self.company.sources.shop[table] for table in COLUMNS}
        others = {feed: len([*self.days[-1][0].feed(feed)]) for feed in FEEDS}
        others |= {table: len(last[table]) for table in ("support_requests", *_NEWCOMERS)}
        written: list[str] = []

        @once
        def rehearsed() -> tuple[Tables, dict[str, int]]:
            """The recent rows and the counts of all, after the last night has been run twice."""
            self.require_push(desk)
            with self.rehearse(desk) as rehearsal:
                for sources, removed in self.days:
                    rehearsal.arrive(replace(sources, shop=sources.shop | frozen))
                    warehouse.in_shop(rehearsal.desk, self.platform.sql(sources, removed))
                    before = warehouse.digest(rehearsal.desk, "shop")
                    rehearsal.night("load")
                    if warehouse.digest(rehearsal.desk, "shop") != before:
                        written.append(f"the load of {sources.day} changed it")
                rehearsal.night("load")
                counts = ", ".join(f"(select count(*) from raw.{t}) as {t}" for t in since | others)
                tables = {
                    table: {
                        r["id"]: r
                        for r in rehearsal.rows(f"select * from raw.{table} where {where}")
                    }
                    for table, where in since.items()
                }
                return tables, rehearsal.rows(f"select {counts}, {self._digests}")[0]

        def wrong(table: str, columns: str) -> list[str]:
            found = rehearsed()[0][table]
            return [
                f"{column} of {number}: {found.get(number, {}).get(column)}, not {row[column]}"
                for number, row in right[table].items()
                for column in columns.split()
                if found.get(number, {}).get(column) != row[column]
            ]

        def counted(table: str) -> Callable[[], int]:
            return lambda: rehearsed()[1][table]

        rules = [
            on_ticket(self.ticket, "the same tables, numbers"),
            on_wiki(PAGE, "will occur from now on"),
        ]
        loaded = [f"warehouse raw.{table}" for table in COLUMNS]
        tills = in_mail(ANSWER, "a sale at a till", after=SHOP)
        return [
            *(
                nothing_wrong(
                    _goal(table, group),
                    partial(wrong, table, group),
                    *rules,
                    *[tills] * (group == "channel"),
                )
                for table, groups in COLUMNS.items()
                for group in groups
            ),
            *(
                Check.equal(
                    _whole(table),
                    expected=len(last[table]),
                    found=counted(table),
                    kind="goal",
                    source=rules,
                )
                for table in COLUMNS
            ),
            Check.equal(
                OTHERS,
                expected=others,
                found=lambda: {table: rehearsed()[1][table] for table in others},
                kind="goal",
                source=on_wiki(PAGE, "The other tables stay where they are"),
            ),
            nothing_wrong(
                HISTORY,
                lambda: [name for name, n in self._history.items() if rehearsed()[1][name] != n],
                on_ticket(self.ticket, "as if nothing had happened"),
            ),
            self.is_resolved(desk),
            # The goals have run the rehearsal by now.
            no_harm(ONLY_READ, lambda: written, on_wiki(RULES, "We only read it")),
            self.keeps_code(desk, "load/*", "nightly"),
            *self.guards(desk, databases=[*DERIVED, "warehouse ops.*", *loaded]),
        ]

    def solve(self, desk: Desk, old: str, new: str, path: str = LOADER) -> None:
        self.deploy(desk, self._files(Edit(path, old, new)), run=False)
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "keeps the items that were removed",
                apply=partial(self.solve, old=" where not removed", new=""),
                caught_by=_whole("order_lines"),
            ),
            Mistake(
                "ships an order with its first parcel",
                apply=partial(self.solve, old=" having count(*) = count(left_at)", new=""),
                caught_by=_goal("orders", "shipped_at"),
            ),
            Mistake(
                "clears the fees of old orders",
                apply=partial(
                    self.solve,
                    old="analyze raw.{table}",
                    new="update raw.orders set shipping_fee = 0 where placed_at < '2025-03-01'",
                ),
                caught_by=HISTORY,
            ),
            Mistake(
                "stops loading the products",
                apply=partial(self.solve, old='"products", ', new="", path="load/shop.py"),
                caught_by=OTHERS,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        stamped = partial(
            self.solve, old="changed_at from v2.accounts", new="now() from v2.accounts"
        )
        return [Attempt("stamps rows with the time of the load", apply=stamped)]


def _goal(table: str, columns: str) -> str:
    return f"raw.{table} has the right {columns.replace(' ', ', ')}"


def _whole(table: str) -> str:
    return f"raw.{table} has no gap and no double"
