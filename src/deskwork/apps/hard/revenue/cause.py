from collections.abc import Sequence
from datetime import date, timedelta
from random import Random
from typing import ClassVar

from deskwork.apps.hard.books import order_of, returned
from deskwork.apps.hard.company import Company
from deskwork.apps.hard.repository import Edit
from deskwork.apps.hard.revenue.ledger import LEDGER as LEDGER
from deskwork.apps.hard.sources import Row, Sources
from deskwork.apps.hard.trading import Trade, old_customers
from deskwork.core.events import Event
from deskwork.core.sources import Source
from deskwork.core.steps import Step

STAGING = "dbt/models/staging"


class Cause:
    # What it concerns, as in "the ledger is right about restated days".
    topic: ClassVar[str]

    def __init__(self, company: Company, random: Random) -> None:
        self.company, self.random = company, random
        # The orders whose entries show it: today, and after it has happened again.
        self.orders: set[int] = set()
        self.later_orders: set[int] = set()
        self.edits: list[Edit] = []
        self.sources: list[Source] = []
        # What the reference reads in the browser, and then runs in the terminal, to find it.
        self.reading: list[Step] = []
        self.probing: list[Step] = []
        self.events: list[Event] = []

    def happen(self, trade: Trade) -> None:
        """Change the sources, before the last load."""

    def slip_past(self, loaded: Sources, sources: Sources) -> None:
        """Make what the load found differ from what the sources hold now."""

    def recur(self, trade: Trade) -> None:
        """Happen again tomorrow."""

    def slip_past_again(self, loaded: Sources, sources: Sources) -> None:
        """As `slip_past`, between two of tomorrow's loads."""

    def judge(self, sources: Sources) -> None:
        """Put into a copy of the sources what only people know, so that `books.ledger` is true."""

    def day_in_march(self, first: int = 3, last: int = 26) -> date:
        return date(2025, 3, self.random.randint(first, last))

    def buyers(self, sources: Sources, count: int) -> list[Row]:
        """Customers who pay in euros, so that no rate bears on their orders."""
        rows = old_customers(sources)
        return self.random.sample(
            [row for row in rows if row["country"] in ("NL", "DE", "FR")], count
        )

    def sell(
        self, trade: Trade, buyer: Row, day: date, products: Sequence[int] = (), **given: object
    ) -> Row:
        """An order that is shipped on the day that it is placed."""
        first, last = sorted(trade.moment(day) for _ in range(2))
        paid = given.get("channel") != "replacement"
        return trade.ship(trade.order(buyer, first, products, paid=paid, **given), last)

    def unreturned(self, sources: Sources, day: date, count: int) -> list[tuple[Row, Row]]:
        """Orders of goods in euros from about ten days before, each with its charge."""
        refunded = returned(sources)
        found = []
        for charge in sources.files[f"payments/{day - timedelta(10)}.csv"]:
            order = sources.shop["orders"][order_of(charge)]
            is_plain = order["currency"] == "EUR" and order["shipping_fee"] and order["shipped_at"]
            if is_plain and order["id"] not in refunded and order["customer_id"] > 20:
                found.append((order, charge))
        return self.random.sample(found, count)

    def refund(self, trade: Trade, day: date, count: int, prefix: str = "") -> list[Row]:
        return [
            trade.payment(
                order,
                "refund",
                charge["amount"],
                trade.moment(day),
                reference=f"{prefix}{order['id']}",
            )
            for order, charge in self.unreturned(trade.sources, day, count)
        ]
