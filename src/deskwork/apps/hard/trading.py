"""The shop's trade, day by day: over 40,000 orders with 100,000 lines, and their payments."""

import tomllib
from bisect import bisect
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import islice, product
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Any

from deskwork.apps.hard.sources import FIRST_DAY, TODAY, Row, Sources, at, day_of

CATALOGUE = tomllib.loads((Path(__file__).parent / "catalogue.toml").read_text())
DAY = timedelta(days=1)
GIFT_CARDS = "Gift cards"

_FIRST_NAMES, _LAST_NAMES = CATALOGUE["first_names"].split(), CATALOGUE["last_names"].split()
_COUNTRIES = [code for code, row in CATALOGUE["countries"].items() for _ in range(row[3])]
_GOODS = len(CATALOGUE["makes"]) * sum(map(len, CATALOGUE["goods"].values()))
_TEST_ACCOUNTS = 12


def history(seed: int) -> Sources:
    """The healthy sources as last night's load found them. Every task of a seed has the same."""
    return _history(seed).copy()


def next_day(sources: Sources, random: Random) -> Sources:
    """A copy, after one more day of ordinary trade."""
    later = sources.copy()
    Trade(later, random).day()
    return later


def old_customers(sources: Sources) -> list[Row]:
    """Real ones, who had their accounts before the first day."""
    return sources.rows("customers")[20:4000]


def goods_of(sources: Sources) -> list[Row]:
    """The products that are no gift cards."""
    return [row for row in sources.rows("products") if row["category"] != GIFT_CARDS]


class Trade:
    """Things that happen in the shop, each with all that it leaves in the sources."""

    def __init__(self, sources: Sources, random: Random) -> None:
        self.sources, self.random = sources, random
        self._refunded: set[str] | None = None

    def moment(self, day: date) -> datetime:
        start = at(day)
        return start + timedelta(seconds=int(self.random.random() * _seconds_in(day)) + 1)

    def customer(self, when: datetime, **given: Any) -> Row:
        choice, number = self.random.choice, len(self.sources.shop["customers"]) + 1
        first, last, country = choice(_FIRST_NAMES), choice(_LAST_NAMES), choice(_COUNTRIES)
        row = {
            "name": f"{first} {last}",
            "email": f"{first}.{last}{number}@{choice(CATALOGUE['mail_domains'])}".lower(),
            "phone": f"+00 {600_000_000 + number * 7919 % 99_999_989}",
            "city": choice(CATALOGUE["countries"][country][4]),
            "country": country,
            "segment": "business" if self.random.random() < 0.08 else "consumer",
            "marketing_consent": self.random.random() < 0.55,
            "is_test": False,
        }
        return self.sources.add("customers", **row | given, created_at=when, updated_at=when)

    def order(
        self,
        customer: Row,
        when: datetime,
        products: Sequence[int] = (),
        *,
        paid: bool = True,
        **given: Any,
    ) -> Row:
        """An order that waits to be shipped, with its lines and its charge."""
        shop, draw = self.sources.shop, self.random.random
        currency = shop["countries"][customer["country"]]["currency"]
        hundredths = 10 ** (2 - shop["currencies"][currency]["decimals"])
        scale = self.sources.usual_rates[currency] / hundredths
        products = products or self.random.sample(range(1, _GOODS + 1), 1 + int(draw() * 4))
        is_card = shop["products"][products[0]]["sku"].startswith("GC-")
        row = {
            "customer_id": customer["id"],
            "status": "placed",
            "channel": "web" if draw() < 0.7 else "app",
            "country": customer["country"],
            "currency": currency,
            "shipping_fee": 0 if is_card or draw() < 0.6 else round(495 * scale),
        }
        order = self.sources.add(
            "orders", **row | given, placed_at=when, shipped_at=None, updated_at=when
        )
        total, lines = order["shipping_fee"], shop["order_lines"]
        discounted = not is_card and draw() < 0.15
        for each in products:
            price = round(shop["products"][each]["list_price"] * scale)
            quantity = 1 + int(draw() ** 3 * (9 if customer["segment"] == "business" else 3))
            discount = quantity * price // 10 * discounted
            number = next(reversed(lines), 0) + 1
            lines[number] = {
                "id": number, "order_id": order["id"], "product_id": each, "quantity": quantity,
                "unit_price": price, "discount": discount, "updated_at": when,
            }  # fmt: skip
            total += quantity * price - discount
        if paid:
            self.payment(order, "charge", total * hundredths, when)
        return order

    def ship(self, order: Row, when: datetime) -> Row:
        changes = {"status": "shipped", "shipped_at": when, "updated_at": when}
        return self.sources.change("orders", order["id"], **changes)

    def payment(self, order: Row, kind: str, amount: int, when: datetime, **given: Any) -> Row:
        row = {
            "transaction_id": f"tx_{self.random.getrandbits(48):012x}",
            "reference": str(order["id"]),
            "type": kind,
            "amount": amount,
            "currency": order["currency"],
            "fee": amount * 14 // 1000 if kind == "charge" else 0,
            "happened_at": when,
            "payer_email": self.sources.shop["customers"][order["customer_id"]]["email"],
        } | given
        rows = self.sources.files.get(path := f"payments/{day_of(when)}.csv", [])
        place = bisect(rows, when, key=itemgetter("happened_at"))
        self.sources.files[path] = [*rows[:place], row, *rows[place:]]
        return row

    def day(self) -> None:
        day = self.sources.day = self.sources.day + DAY
        self._fulfil(day)
        for _ in range(self.random.randint(15, 30)):
            self.customer(at(day, 0, 1))
        customers = self.sources.rows("customers")
        for _ in range(self.random.randint(170, 232)):
            cards = [_GOODS + self.random.randint(1, 3)] if self.random.random() < 0.015 else []
            self.order(self.random.choice(customers), self.moment(day), cards)
        self._take_back(day)
        for customer in self.random.sample(customers, 9):
            self._ask_support(customer, self.moment(day))
        if day.weekday() < 5:
            self.sources.append("rates", day, *self.rates(day))
        self.sources.append("traffic", day, *self._traffic(day))

    def rates(self, day: date) -> list[Row]:
        def rate(usual: float) -> Decimal:
            return round(Decimal(usual * self.random.uniform(0.985, 1.015)), 4)

        return [
            {"day": day, "base": "EUR", "quote": code, "rate": rate(usual)}
            for code, usual in self.sources.usual_rates.items()
            if code != "EUR"
        ]

    def _fulfil(self, day: date) -> None:
        for order in [*islice(reversed(self.sources.shop["orders"].values()), 1500)]:
            if order["status"] != "placed":
                continue
            chance, when = self.random.random(), self.moment(day)
            if chance < 0.02:
                self.sources.change("orders", order["id"], status="cancelled", updated_at=when)
                placed = day_of(order["placed_at"])
                for charge in self.sources.files[f"payments/{placed}.csv"]:
                    if charge["reference"] == str(order["id"]) and charge["type"] == "charge":
                        self.payment(order, "refund", charge["amount"], when)
            elif chance < 0.65 or day - day_of(order["placed_at"]) >= 3 * DAY:
                self.ship(order, when)

    def _take_back(self, day: date) -> None:
        """Refunds and chargebacks, of orders that were placed one to three weeks before."""
        if self._refunded is None:
            rows = self.sources.feed("payments")
            self._refunded = {row["reference"] for row in rows if row["type"] != "charge"}
        for _ in range(10):
            earlier = day - self.random.randint(7, 21) * DAY
            paid = self.random.choice(self.sources.files.get(f"payments/{earlier}.csv") or [{}])
            if paid.get("type") != "charge" or paid["reference"] in self._refunded:
                continue
            order = self.sources.shop["orders"][int(paid["reference"])]
            if order["status"] == "shipped" and not _is_for_gift_cards(self.sources, order):
                self._refunded.add(paid["reference"])
                kind = "chargeback" if self.random.random() < 0.1 else "refund"
                share = self.random.choice([1, 1, 2, 3]) if kind == "refund" else 1
                self.payment(order, kind, paid["amount"] // share, self.moment(day))

    def _ask_support(self, customer: Row, when: datetime) -> None:
        topic = self.random.choice([*CATALOGUE["support"]])
        closed = when + (at(day_of(when) + DAY) - when) * self.random.randint(1, 9) // 10
        closed = closed.replace(microsecond=0)
        self.sources.add(
            "support_requests",
            customer_id=customer["id"],
            email=customer["email"],
            topic=topic,
            message=f"{CATALOGUE['support'][topic]} Thanks, {customer['name']}",
            opened_at=when,
            closed_at=closed,
            updated_at=closed,
        )

    def _traffic(self, day: date) -> list[Row]:
        rows = []
        for source, country in product(("direct", "search", "social"), CATALOGUE["countries"]):
            visits = CATALOGUE["countries"][country][3] * self.random.randint(18, 30)
            spend = visits * self.random.randint(9, 15) * (source != "direct")
            place = {"day": day, "source": source, "country": country}
            rows.append(place | {"visits": visits, "spend": spend})
        return rows


def _is_for_gift_cards(sources: Sources, order: Row) -> bool:
    lines = sources.shop["order_lines"]
    first = bisect(range(1, len(lines) + 1), order["id"] - 1, key=lambda n: lines[n]["order_id"])
    return bool(sources.shop["products"][lines[first + 1]["product_id"]]["sku"].startswith("GC-"))


@lru_cache(maxsize=1024)
def _seconds_in(day: date) -> int:
    return int((at(day + DAY) - at(day)).total_seconds()) - 2


@lru_cache(maxsize=2)
def _history(seed: int) -> Sources:
    tables = ("customers", "orders", "order_lines", "support_requests")
    sources = Sources(FIRST_DAY - DAY, {table: {} for table in tables})
    trade = Trade(sources, Random(f"harbour:{seed}"))
    _stock(sources, trade.random)
    for number in range(_TEST_ACCOUNTS):
        test = {"name": f"Test {number + 1}", "email": f"test{number + 1}@harbour.example"}
        trade.customer(at(sources.day), **test, is_test=True, marketing_consent=False)
    for _ in range(4000):
        trade.customer(trade.moment(FIRST_DAY - trade.random.randint(1, 200) * DAY))
    # The first day is a Sunday, which takes Friday's rates.
    sources.append("rates", FIRST_DAY - 2 * DAY, *trade.rates(FIRST_DAY - 2 * DAY))
    while sources.day < TODAY - DAY:
        trade.day()
    return sources


def _stock(sources: Sources, random: Random) -> None:
    for code, (name, decimals, usual) in CATALOGUE["currencies"].items():
        sources.usual_rates[code] = usual
        sources.add("currencies", code=code, name=name, decimals=decimals)
    for code, (name, region, currency, *_) in CATALOGUE["countries"].items():
        sources.add("countries", code=code, name=name, region=region, currency=currency)
    for name in CATALOGUE["suppliers"]:
        sources.add("suppliers", name=name, country=random.choice(_COUNTRIES))

    def stock(sku: str, name: str, category: str, price: int, cost: int) -> None:
        row = {"sku": sku, "name": name, "category": category, "supplier_id": random.randint(1, 6)}
        sources.add("products", **row, list_price=price, cost=cost, updated_at=at(sources.day))

    for category, goods in CATALOGUE["goods"].items():
        for number, (thing, make) in enumerate(product(goods, CATALOGUE["makes"]), 101):
            price = random.randint(6, 70) * 100 - 5
            cost = price * random.randint(35, 60) // 100
            stock(f"{category[:3].upper()}-{number}", f"{make} {thing}", category, price, cost)
    for euros in (25, 50, 100):
        stock(f"GC-{euros}", f"Gift card {euros}", GIFT_CARDS, euros * 100, 0)
