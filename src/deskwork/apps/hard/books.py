"""Revenue by the wiki's rules, in plain Python. It is the truth that checks compare with."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from deskwork.apps.hard.orders import worth
from deskwork.apps.hard.sources import Row, Sources, day_of

CENT = Decimal("0.01")
# What each type of payment does to revenue.
SIGNS = {"refund": -1, "chargeback": -1, "dispute_won": 1}


class Entry(NamedTuple):
    order_id: int
    # "sale", or a payment's type.
    kind: str
    booked_on: date
    country: str
    amount_eur: Decimal

    @property
    def month(self) -> date:
        return self.booked_on.replace(day=1)


class Rates:
    def __init__(self, sources: Sources) -> None:
        self._days: dict[str, list[date]] = defaultdict(list)
        self._rates: dict[str, list[Decimal]] = defaultdict(list)
        self._decimals = {row["code"]: row["decimals"] for row in sources.rows("currencies")}
        for row in sources.feed("rates"):
            direct = row["base"] == "EUR"
            currency = row["quote" if direct else "base"]
            self._days[currency].append(row["day"])
            self._rates[currency].append(row["rate"] if direct else 1 / row["rate"])

    def euros(self, amount: int, currency: str, day: date, decimals: int | None = None) -> Decimal:
        """An amount in the currency's smallest unit, at the latest rate published by that day."""
        value = Decimal(amount).scaleb(
            -(self._decimals[currency] if decimals is None else decimals)
        )
        if currency != "EUR":
            value /= self._rates[currency][bisect_right(self._days[currency], day) - 1]
        return value.quantize(CENT, ROUND_HALF_UP)


def order_of(payment: Row) -> int:
    return int(re.sub(r"\D", "", payment["reference"]))


def returned(sources: Sources) -> set[int]:
    """The orders that have had a refund or a chargeback."""
    return {order_of(row) for row in sources.feed("payments") if row["type"] != "charge"}


def ledger(sources: Sources) -> list[Entry]:
    shop, rates = sources.shop, Rates(sources)
    goods: Counter[int] = Counter()
    cards = {key for key, row in shop["products"].items() if row["sku"].startswith("GC-")}
    for line in shop["order_lines"].values():
        if line["product_id"] not in cards:
            goods[line["order_id"]] += worth(line)
    sold = {
        key: order
        for key, order in shop["orders"].items()
        if order["shipped_at"] and not shop["customers"][order["customer_id"]]["is_test"]
    }
    entries = []
    for key, order in sold.items():
        if goods[key] > 0:
            day = day_of(order["shipped_at"])
            euros = rates.euros(goods[key] + order["shipping_fee"], order["currency"], day)
            entries.append(Entry(key, "sale", day, order["country"], euros))
    for paid in sources.feed("payments"):
        if paid["type"] in SIGNS and (key := order_of(paid)) in sold:
            day = day_of(paid["happened_at"])
            # Paygate gives hundredths in every currency.
            euros = rates.euros(paid["amount"], paid["currency"], day, 2) * SIGNS[paid["type"]]
            entries.append(Entry(key, paid["type"], day, sold[key]["country"], euros))
    return entries


def by_month(entries: Iterable[Entry]) -> dict[tuple[date, str], Decimal]:
    """Revenue by month and country."""
    totals: dict[tuple[date, str], Decimal] = defaultdict(Decimal)
    for entry in entries:
        totals[entry.month, entry.country] += entry.amount_eur
    return dict(totals)
