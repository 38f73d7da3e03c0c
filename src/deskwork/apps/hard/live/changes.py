"""What the shop and the partners do during a day. Each change bears on some orders' entries."""

from datetime import date, datetime, timedelta
from operator import itemgetter
from random import Random
from typing import Any, ClassVar

from deskwork.apps.hard.books import returned
from deskwork.apps.hard.company import Company
from deskwork.apps.hard.people import SHOP
from deskwork.apps.hard.places import on_ticket, on_wiki
from deskwork.apps.hard.sources import TODAY, Row, Sources, at, day_of
from deskwork.apps.hard.trading import Trade, old_customers
from deskwork.apps.rt.records import Ticket
from deskwork.core.sources import Source

FEED, SHOP_PAGE = "Payments feed", "The shop database"
_MINUTE = timedelta(minutes=1)


class Change:
    """It begins in one hour, and may go on in the next."""

    # As in "the ledger follows corrected lines".
    topic: ClassVar[str]
    # The subject and the body of the ticket on which the shop team has told of it.
    told: ClassVar[tuple[str, str] | None] = None

    def __init__(self, company: Company, random: Random) -> None:
        self.random = random
        self.orders: set[int] = set()
        self.ticket: Ticket | None = None
        self.sources: list[Source] = []
        if self.told:
            day = TODAY - timedelta(random.randint(4, 40))
            noted: dict[str, Any] = {
                "status": "resolved",
                "owner": "bastian",
                "history": (("bastian", "Thanks."),),
            }
            self.ticket = company.ticket(day, "Pipelines", SHOP, *self.told, **noted)
            self.sources.append(on_ticket(self.ticket, self.told[1]))
        self.plant(Trade(company.sources, random))

    def plant(self, trade: Trade) -> None:
        """Change the past, before the last load."""

    def begin(self, trade: Trade, now: datetime) -> None:
        """`now` is the time of the latest change in the hour."""

    def go_on(self, trade: Trade, now: datetime) -> None:
        pass

    def old_order(self, sources: Sources, lines: int = 2) -> tuple[Row, list[Row]]:
        """One of March's that was shipped and never refunded, with at least so many lines."""
        refunded = returned(sources)
        recent = sources.rows("order_lines")[-16_000:-4000]
        while True:
            order = sources.shop["orders"][self.random.choice(recent)["order_id"]]
            its = [line for line in recent if line["order_id"] == order["id"]]
            is_plain = order["shipped_at"] and order["customer_id"] > 20
            if is_plain and len(its) >= lines and order["id"] not in refunded:
                self.orders.add(order["id"])
                return order, its

    def new_order(self, trade: Trade, when: datetime, **given: Any) -> Row:
        buyer = self.random.choice(old_customers(trade.sources))
        order = trade.order(buyer, when, paid="channel" not in given, **given)
        self.orders.add(order["id"])
        return order


class CorrectedLine(Change):
    topic = "a correction to an old order's line"

    def begin(self, trade: Trade, now: datetime) -> None:
        _, [line, *_] = self.old_order(trade.sources)
        trade.sources.change(
            "order_lines", line["id"], discount=line["discount"] + 300, updated_at=now
        )


class Reshipment(Change):
    topic = "a shipment that is taken back, and then made again to another country"

    def begin(self, trade: Trade, now: datetime) -> None:
        self.order, _ = self.old_order(trade.sources)
        back = {"status": "placed", "shipped_at": None, "updated_at": now}
        trade.sources.change("orders", self.order["id"], **back)

    def go_on(self, trade: Trade, now: datetime) -> None:
        country = "DE" if self.order["country"] == "NL" else "NL"
        trade.ship(trade.sources.change("orders", self.order["id"], country=country), now)


class TestAccount(Change):
    topic = "an account that is marked as a test account, and then unmarked"

    def begin(self, trade: Trade, now: datetime) -> None:
        self.account = self.old_order(trade.sources)[0]["customer_id"]
        trade.sources.change("customers", self.account, is_test=True, updated_at=now)
        orders = trade.sources.rows("orders")
        self.orders |= {row["id"] for row in orders if row["customer_id"] == self.account}

    def go_on(self, trade: Trade, now: datetime) -> None:
        trade.sources.change("customers", self.account, is_test=False, updated_at=now)


class BecomesGiftCard(Change):
    topic = "a product that becomes a gift card"

    def plant(self, trade: Trade) -> None:
        day = date(2025, 3, self.random.randint(3, 20))
        row = {"sku": "CLA-1", "name": "Cookery class", "category": "Baking", "supplier_id": 1}
        self.product = trade.sources.add(
            "products", **row, list_price=6000, cost=0, updated_at=at(day)
        )["id"]
        for buyer in self.random.sample(old_customers(trade.sources), 4):
            order = trade.order(buyer, at(day, 10), [self.product], shipping_fee=0)
            self.orders.add(trade.ship(order, at(day, 15))["id"])

    def go_on(self, trade: Trade, now: datetime) -> None:
        card = {"sku": "GC-CLASS", "category": "Gift cards", "updated_at": now}
        trade.sources.change("products", self.product, **card)


class EarlyRefund(Change):
    topic = "a refund that comes before the shipment"

    def begin(self, trade: Trade, now: datetime) -> None:
        self.order = self.new_order(trade, now - 50 * _MINUTE)
        trade.payment(self.order, "refund", 250, now - 40 * _MINUTE)

    def go_on(self, trade: Trade, now: datetime) -> None:
        trade.ship(self.order, now)


class LateRates(Change):
    topic = "a Friday's rates that come weeks late"

    def plant(self, trade: Trade) -> None:
        self.day = date(2025, 3, self.random.choice([7, 14, 21]))
        self.rows = trade.sources.files.pop(f"rates/{self.day}.csv")
        self.sources.append(on_wiki("Exchange rates", "takes the latest rates before it"))

    def go_on(self, trade: Trade, now: datetime) -> None:
        trade.sources.append("rates", self.day, *self.rows)
        self.orders = {
            row["id"]
            for row in trade.sources.rows("orders")
            if row["shipped_at"] and 0 <= (day_of(row["shipped_at"]) - self.day).days <= 3
        }


class RestatedDay(Change):
    topic = "a restated day that withdraws a refund"

    def plant(self, trade: Trade) -> None:
        self.day = TODAY - timedelta(self.random.randint(1, 3))
        order, _ = self.old_order(trade.sources)
        self.refund = trade.payment(order, "refund", 400, trade.moment(self.day))
        self.sources.append(on_wiki(FEED, "the earlier file no longer counts"))

    def begin(self, trade: Trade, now: datetime) -> None:
        rows = trade.sources.files[f"payments/{self.day}.csv"]
        trade.sources.files[f"payments/{self.day}_2.csv"] = [r for r in rows if r != self.refund]


class WonDispute(Change):
    topic = "a chargeback that is won"

    def begin(self, trade: Trade, now: datetime) -> None:
        self.order, _ = self.old_order(trade.sources)
        trade.payment(self.order, "chargeback", 900, now)
        self.sources.append(on_wiki("Revenue", "A chargeback that we win is added back"))

    def go_on(self, trade: Trade, now: datetime) -> None:
        trade.payment(self.order, "dispute_won", 900, now)


class SlowCommit(Change):
    topic = "a change that the shop commits after later ones"
    told = (
        "The packing hall's scanners",
        "The new scanners send their work in one transaction for each trolley, which can stay open "
        "for ten minutes. Each order is still stamped when it is scanned. The hall is shut at "
        "night.",
    )

    def begin(self, trade: Trade, now: datetime) -> None:
        self.order, self.scanned = self.new_order(trade, now - 50 * _MINUTE), now - 8 * _MINUTE

    def go_on(self, trade: Trade, now: datetime) -> None:
        trade.ship(self.order, self.scanned)


class SplitOrder(Change):
    topic = "a line that moves to another order"
    told = (
        "Splitting orders",
        "From 3 April, if a parcel turns out to have left without an item, Support can split the "
        "order. The shop makes a new order, and the line gets that order's number.",
    )

    def begin(self, trade: Trade, now: datetime) -> None:
        order, [line, *_] = self.old_order(trade.sources)
        rest = {"status": "placed", "shipping_fee": 0, "shipped_at": None, "updated_at": now}
        row = {key: value for key, value in (order | rest).items() if key != "id"}
        self.order = trade.sources.add("orders", **row)
        trade.sources.change("order_lines", line["id"], order_id=self.order["id"], updated_at=now)
        self.orders.add(self.order["id"])

    def go_on(self, trade: Trade, now: datetime) -> None:
        trade.ship(self.order, now)


class RemovedLine(Change):
    topic = "a line that is removed"
    told = (
        "Removing an item from an order",
        "From 3 April, Support can remove an item that was put on an order by mistake. The line is "
        "deleted, and the order's updated_at is set.",
    )

    def go_on(self, trade: Trade, now: datetime) -> None:
        order, [line, *_] = self.old_order(trade.sources)
        del trade.sources.shop["order_lines"][line["id"]]
        trade.sources.change("orders", order["id"], updated_at=now)


class PriceList(Change):
    """It changes no entry, and so tests only the budget."""

    topic = "new list prices"
    told = (
        "Weekly price list",
        "From April, Purchasing updates all products' list prices and costs every Thursday "
        "morning.",
    )

    def begin(self, trade: Trade, now: datetime) -> None:
        self.old_order(trade.sources)
        for row in trade.sources.rows("products"):
            dearer = {"list_price": row["list_price"] + 100, "cost": row["cost"] * 21 // 20}
            trade.sources.change("products", row["id"], **dearer, updated_at=now)


class FreeChannel(Change):
    topic = "orders that are given away"
    channel = ""

    def begin(self, trade: Trade, now: datetime) -> None:
        trade.ship(self.new_order(trade, now - 30 * _MINUTE, channel=self.channel), now)


# The first kind follows from the models' own code. The second has to be read about.
IN_THE_MODELS = [CorrectedLine, Reshipment, TestAccount, BecomesGiftCard, EarlyRefund, LateRates]
IN_THE_NOTES = [RestatedDay, WonDispute, SlowCommit, SplitOrder, RemovedLine, PriceList]


def trade_for_an_hour(trade: Trade, now: datetime) -> None:
    """New orders, shipments and a refund, of which the last is at `now`."""
    sources, random = trade.sources, trade.random
    waiting = [row for row in sources.rows("orders")[-900:] if row["status"] == "placed"]
    waiting = [row for row in waiting if day_of(row["updated_at"]) < TODAY]
    # The last gets the refund. It has a shipping fee, and so is not for gift cards.
    for order in sorted(random.sample(waiting, 15), key=itemgetter("shipping_fee")):
        trade.ship(order, now - random.randint(0, 55) * _MINUTE)
    for minutes in range(56, -1, -4):
        trade.order(random.choice(sources.rows("customers")), now - minutes * _MINUTE)
    trade.payment(order, "refund", 100, now)
