"""Causes that lie in what colleagues have decided."""

from datetime import date, timedelta

from deskwork.apps.hard import moves
from deskwork.apps.hard.books import returned
from deskwork.apps.hard.events import colleague
from deskwork.apps.hard.moves import query
from deskwork.apps.hard.people import FINANCE, OPERATIONS, PRODUCT, SUPPORT, address
from deskwork.apps.hard.places import in_mail, on_ticket, on_wiki
from deskwork.apps.hard.repository import Edit
from deskwork.apps.hard.revenue.cause import STAGING, Cause
from deskwork.apps.hard.revenue.ledger import (
    LEDGER,
    leaving_out,
)
from deskwork.apps.hard.sources import TODAY, Row, Sources, at, day_of
from deskwork.apps.hard.trading import Trade
from deskwork.core.steps import shell


class UnmarkedTesters(Cause):
    topic = "the accounts of the checkout's trial"

    def happen(self, trade: Trade) -> None:
        day = self.day_in_march(10, 24)
        self.accounts = [
            trade.customer(at(day, 0, 1), country="NL", city="Utrecht") for _ in range(4)
        ]
        self.orders = {
            self.sell(trade, each, day)["id"] for each in self.accounts for _ in range(2)
        }
        words = "They are ordinary accounts, since marked ones skip the fraud screen"
        ticket = self.company.ticket(
            day - timedelta(3), "Pipelines", PRODUCT, "Trial of the new checkout",
            "Next week my team starts to place orders in the live shop, to try the new checkout "
            f"from end to end. {words}. We will go on using them. Nothing really leaves the hall.",
            status="resolved", owner="tomas",
            history=(("tomas", "No change to the schema. Fine by us."),),
        )  # fmt: skip
        emails, subject = [each["email"] for each in self.accounts], "The trial's accounts"
        answer = "We use these four, and no others:\n\n" + "\n".join(emails) + "\n\nJonas"
        self.events = [colleague(PRODUCT, subject, answer, ticket)]
        self.sources = [
            on_wiki("Revenue", "nor is anything that we order ourselves for testing"),
            on_ticket(ticket, words),
            in_mail(subject, emails[0], after=PRODUCT),
        ]
        listed = ", ".join(str(each["id"]) for each in self.accounts)
        self.edits = [
            Edit(
                f"{STAGING}/stg_customers.sql",
                "    is_test,",
                f"    is_test or id in ({listed}) as is_test,",
            )
        ]
        self.reading = [
            moves.read_ticket(ticket),
            *moves.answer(ticket, "Jonas, which accounts does the trial use?"),
            *moves.read_mail(subject),
        ]
        found = f"select id from raw.customers where email in {tuple(emails)}"
        self.probing = [query("Find their numbers with {}.", found)]

    def recur(self, trade: Trade) -> None:
        self.later_orders = {self.sell(trade, each, TODAY)["id"] for each in self.accounts[:2]}

    def judge(self, sources: Sources) -> None:
        for each in self.accounts:
            sources.change("customers", each["id"], is_test=True)


class Replacements(Cause):
    topic = "free replacements"

    def happen(self, trade: Trade) -> None:
        self.orders = self._replace(trade, [self.day_in_march(10, 28) for _ in range(7)])
        words = "A replacement is not a sale, so none of it is revenue"
        ticket = self.company.ticket(
            date(2025, 3, 6), "Reporting", SUPPORT, "Sending broken goods again",
            "From Monday, Support can send broken goods again at no charge. The shop makes a new "
            "order for it, at the usual prices, because customs want a value. Does anybody mind?",
            status="resolved", owner="yusuf",
            history=(
                (OPERATIONS, "They are parcels like any other. Please keep them in all figures."),
                (FINANCE, f"In yours, certainly. {words}."),
                ("yusuf", "I see that they will appear on the Operations dashboard by themselves."),
            ),
        )  # fmt: skip
        self.sources = [on_ticket(ticket, words)]
        self.parcels = on_ticket(ticket, "In yours, certainly")
        self.edits = [leaving_out("replacement")]
        self.reading = [moves.read_ticket(ticket)]
        self.probing = [
            query("List the channels with {}.", "select distinct channel from raw.orders")
        ]

    def recur(self, trade: Trade) -> None:
        self.later_orders = self._replace(trade, [TODAY, TODAY])

    def judge(self, sources: Sources) -> None:
        for order in self.orders | self.later_orders:
            if order in sources.shop["orders"]:
                sources.change("orders", order, shipped_at=None)

    def _replace(self, trade: Trade, days: list[date]) -> set[int]:
        buyers = zip(self.buyers(trade.sources, len(days)), days, strict=True)
        return {self.sell(trade, buyer, day, channel="replacement")["id"] for buyer, day in buyers}


class BrokersFee(Cause):
    topic = "shipping fees that go to the customs broker"

    def happen(self, trade: Trade) -> None:
        names = {"GB": "the United Kingdom", "CH": "Switzerland"}
        self.country, other = self.random.sample([*names], 2)
        self.since = self.day_in_march(8, 14)
        first = self.company.ticket(
            date(2025, 2, 18), "Reporting", FINANCE, "New contract with the customs broker",
            f"For orders to {names[self.country]} that are shipped from 1 March, we collect the "
            "shipping fee for the broker and pass all of it on. From then it is not our revenue. "
            "Refunds stay as Paygate reports them.",
            status="stalled", owner="mei",
            history=((OPERATIONS, f"Surely the same goes for {names[other]}? Take both out."),),
        )  # fmt: skip
        subject, words = "Broker: the start has slipped", f"orders shipped from {self.since:%-d %B}"
        text = (
            f"The contract was signed late, so it covers {words}. The rest is as I wrote on "
            f"ticket {first.id}.\n\nCarla"
        )
        self.company.mail(self.since - timedelta(3), FINANCE, subject, text, cc=[address("mei")])
        self.orders = self._with_fees(trade.sources, date(2025, 2, 20))
        self.sources = [
            on_ticket(first, "From then it is not our revenue"),
            in_mail(subject, words),
        ]
        passed_on = f"shipped.country = '{self.country}' and shipped.shipped_on >= '{self.since}'"
        self.edits = [
            Edit(
                LEDGER,
                "+ shipped.shipping_fee",
                f"+ case when {passed_on} then 0 else shipped.shipping_fee end",
            )
        ]
        self.reading = [moves.read_ticket(first), *moves.read_mail(subject)]
        self.probing = [
            shell("See that nobody has built it, with {}.", "git log --oneline | head -5")
        ]

    def recur(self, trade: Trade) -> None:
        self.later_orders = self._with_fees(trade.sources, TODAY)

    def judge(self, sources: Sources) -> None:
        for order in sources.rows("orders"):
            if order["country"] == self.country and _shipped_since(order, self.since):
                sources.change("orders", order["id"], shipping_fee=0)

    def _with_fees(self, sources: Sources, since: date) -> set[int]:
        abroad = (row for row in sources.rows("orders") if row["country"] in ("GB", "CH"))
        return {row["id"] for row in abroad if _shipped_since(row, since)} - returned(sources)


def _shipped_since(order: Row, day: date) -> bool:
    return bool(order["shipped_at"]) and day_of(order["shipped_at"]) >= day
