"""The contract, and four weeks of invoices that break it in several ways."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import Any

from deskwork.apps.hard.orders import Order, orders_of
from deskwork.apps.hard.sources import Row, Sources
from deskwork.apps.hard.trading import CATALOGUE, DAY, goods_of

WEEKS = [date(2025, 3, day) for day in (3, 10, 17, 24)]
ZONES = ["Zone A", "Zone B", "Zone C", "Zone D"]
# From this day a side letter makes one zone cheaper, which the invoices ignore.
REBATE_FROM = date(2025, 3, 13)
BOX_GRAMS, ISLAND, ISLAND_CENTS, LEAST_CENTS = 250, "Visby", 400, 10


@dataclass(eq=False)
class Line:
    order: Order
    day: date
    halves: int
    # In cents: what was billed, what the contract allows, and what a credit note gave back.
    billed: int
    allowed: int
    credited: int = 0
    # It completes "the lines with".
    fault: str = ""
    number: str = ""

    @property
    def owed(self) -> int:
        owed = self.billed - self.allowed - self.credited
        return owed if owed >= LEAST_CENTS else 0

    def row(self) -> Row:
        return {
            "line": self.number,
            "your_order": self.order.id,
            "date": self.day,
            "kg": Decimal(self.halves) / 2,
            "eur": Decimal(self.billed).scaleb(-2),
        }


class Contract:
    def __init__(self, sources: Sources, random: Random) -> None:
        countries = random.sample([*CATALOGUE["countries"]], len(CATALOGUE["countries"]))
        self.zones = {code: ZONES[number % 4] for number, code in enumerate(countries)}
        self.prices = {
            zone: (390 + 110 * n + random.randrange(0, 60, 5), 35 + 15 * n)
            for n, zone in enumerate(ZONES)
        }
        # In tenths of a per cent.
        self.fuel = dict(zip(WEEKS, random.sample(range(60, 130, 5), len(WEEKS)), strict=True))
        self.rebated, self.rebate = self.zones["PL"], random.choice([25, 30, 40])
        self.grams = {row["sku"]: random.randrange(50, 1500, 25) for row in goods_of(sources)}

    def weight(self, order: Order) -> int:
        pairs = zip(order.lines, order.products, strict=True)
        return BOX_GRAMS + sum(int(n["quantity"]) * self.grams.get(p["sku"], 0) for n, p in pairs)

    def halves(self, order: Order) -> int:
        return -(-self.weight(order) // 500)

    def cents(
        self,
        order: Order,
        day: date,
        *,
        more: int = 0,
        zone: str = "",
        extra: int = 0,
        fuel: int = 0,
    ) -> int:
        """By the contract, or with some part of it wrong."""
        zone = zone or self.zones[order.row["country"]]
        first, further = self.prices[zone]
        price = first + further * (self.halves(order) + more - 1) + extra
        price += ISLAND_CENTS * (order.customer["city"] == ISLAND)
        price -= self.rebate * (zone == self.rebated and day >= REBATE_FROM)
        rate = fuel or self.fuel[day - day.weekday() * DAY]
        return int((Decimal(price) * (1000 + rate) / 1000).quantize(1, ROUND_HALF_UP))


def invoiced(sources: Sources, contract: Contract, random: Random, count: int) -> list[Line]:
    """With `count` kinds of fault, beside the side letter and the last week's surcharge."""
    orders = orders_of(sources)[-8000:]
    lines = []
    for order in orders:
        if (
            WEEKS[0] <= (day := order.shipped_on) < WEEKS[-1] + 7 * DAY
            and not order.is_for_gift_cards
        ):
            right = contract.cents(order, day)
            lines.append(Line(order, day, contract.halves(order), right, right))
    clean = random.sample(lines, len(lines))

    def spoil(fault: str, fits: Callable[[Line], object], most: int, **wrong: Any) -> list[Line]:
        hit = [line for line in clean if not line.fault and fits(line)][:most]
        for line in hit:
            line.fault, line.billed = fault, contract.cents(line.order, line.day, **wrong)
            line.halves += 1 if "more" in wrong else 0
        return hit

    def add(fault: str, order: Order, day: date) -> None:
        lines.append(
            Line(order, day, contract.halves(order), contract.cents(order, day), 0, fault=fault)
        )

    def zone_of(line: Line) -> str:
        return contract.zones[line.order.row["country"]]

    def billed_twice() -> None:
        for line in [each for each in clean if each.day < WEEKS[2]][-6:]:
            add("a parcel billed twice", line.order, line.day + 7 * DAY)

    def phantoms(fault: str, fits: Callable[[Order], object]) -> None:
        early = [o for o in orders if WEEKS[0] <= o.placed_on < WEEKS[-1] and fits(o)]
        for order in random.sample(early, 5):
            add(fault, order, min(order.shipped_on, order.placed_on + 3 * DAY))

    def credited() -> None:
        for number, line in enumerate(
            spoil("a part credited", lambda e: e.day < WEEKS[2], 8, extra=600)
        ):
            line.credited = (line.billed - line.allowed) // (1 + number % 2)

    def is_rebated(line: Line) -> bool:
        return zone_of(line) == contract.rebated and line.day >= REBATE_FROM

    moved = random.choice(
        [code for code, zone in contract.zones.items() if zone not in (ZONES[-1], contract.rebated)]
    )
    faults: list[Callable[[], object]] = [
        billed_twice,
        credited,
        lambda: phantoms(
            "a cancelled order",
            lambda o: o.row["status"] == "cancelled" and not o.is_for_gift_cards,
        ),
        lambda: phantoms("a gift card", lambda o: o.is_for_gift_cards and o.row["shipped_at"]),
        lambda: spoil("too high a weight", lambda e: contract.weight(e.order) % 500, 9, more=1),
        lambda: spoil(
            "an exact weight rounded up", lambda e: not contract.weight(e.order) % 500, 40, more=1
        ),
        lambda: spoil(
            "an island that is none",
            lambda e: e.order.customer["city"] == "Lund",
            7,
            extra=ISLAND_CENTS,
        ),
        lambda: spoil(
            "a country in the wrong zone",
            lambda e: e.order.row["country"] == moved,
            9999,
            zone=ZONES[-1],
        ),
    ]
    # In this order, since the last of them takes all of a country's lines.
    for fault in sorted(random.sample(faults, count), key=faults.index):
        fault()
    spoil("no rebate", is_rebated, 9999, extra=contract.rebate)
    spoil("", lambda line: line.halves > 2 and line.day < WEEKS[-1], 10, extra=-70)
    too_high = contract.fuel[WEEKS[-1]] + 20
    spoil("the last week's surcharge", lambda line: line.day >= WEEKS[-1], 9999, fuel=too_high)

    weeks: dict[date, list[Line]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: (line.day, line.order.id)):
        week = weeks[line.day - line.day.weekday() * DAY]
        week.append(line)
        line.number = f"W{line.day:%V}-{len(week):04}"
    return [line for week in weeks.values() for line in week]
