"""The wiki's rules for ordering, and the stock that they are applied to."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from random import Random

from deskwork.apps.hard.orders import orders_of
from deskwork.apps.hard.sources import TODAY, Row, Sources
from deskwork.apps.hard.trading import DAY, goods_of

DEMAND_DAYS, COVER_DAYS = 28, 14


@dataclass(eq=False)
class Supplier:
    name: str
    lead_days: int
    case: int
    closed: list[tuple[date, date]]

    @classmethod
    def draw(cls, name: str, random: Random) -> "Supplier":
        firsts = (TODAY + random.randint(*days) * DAY for days in ((2, 6), (13, 20)))
        closed = [(first, first + random.randint(1, 4) * DAY) for first in firsts]
        return cls(name, random.randint(6, 16), random.choice([6, 8, 10, 12]), closed)

    @property
    def address(self) -> str:
        return f"orders@{self.name.split()[0].lower()}.example"

    @property
    def mailbox(self) -> str:
        return f"{self.name} <{self.address}>"

    @property
    def wait(self) -> int:
        day, left = TODAY, self.lead_days
        while left:
            day += DAY
            left -= not any(first <= day <= last for first, last in self.closed)
        return (day - TODAY).days


@dataclass(eq=False)
class Item:
    product: Row
    supplier: Supplier
    demand: int
    unshipped: int
    on_hand: int = 0
    to_come: int = 0
    # Where it differs from the supplier's usual one.
    case: int = 0
    is_in_campaign: bool = False

    @property
    def sku(self) -> str:
        return str(self.product["sku"])

    @property
    def need(self) -> int:
        days = self.supplier.wait + COVER_DAYS
        return -(-self.demand * days // DEMAND_DAYS) * (1 + self.is_in_campaign)

    @property
    def units(self) -> int:
        short = self.need - (self.on_hand + self.to_come - self.unshipped)
        case = self.case or self.supplier.case
        return max(0, -(-short // case) * case)


def items_of(sources: Sources, suppliers: list[Supplier], one_offs: Collection[int]) -> list[Item]:
    demand, unshipped = Counter[int](), Counter[int]()
    for order in orders_of(sources):
        if order.counts and order.placed_on >= TODAY - DEMAND_DAYS * DAY:
            for line in order.lines:
                demand[line["product_id"]] += line["quantity"] * (order.id not in one_offs)
                unshipped[line["product_id"]] += line["quantity"] * (not order.row["shipped_at"])
    return [
        Item(row, suppliers[row["supplier_id"] - 1], demand[row["id"]], unshipped[row["id"]])
        for row in goods_of(sources)
    ]
