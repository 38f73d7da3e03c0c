"""The kinds of claim, each drawn on a real order."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from deskwork.apps.hard.books import returned
from deskwork.apps.hard.company import Company
from deskwork.apps.hard.orders import Order, orders_of, worth
from deskwork.apps.hard.people import SUPPORT
from deskwork.apps.hard.places import on_ticket, on_wiki
from deskwork.apps.hard.sources import TODAY, ZONE, at
from deskwork.apps.hard.trading import CATALOGUE, DAY, Trade
from deskwork.apps.rt.records import Ticket
from deskwork.core.sources import Source

PAGE = "Settling claims"
DAYS = 14
# Claims for these also get the shipping fee back, by a later decision.
FRAGILE = "Tableware"


@dataclass
class Claim:
    order: Order
    day: date
    # "broken", "lost" or "slow".
    what: str
    sender: str
    # The first line's product is the broken one, unless another is named.
    count: int = 1
    other_product: str = ""
    # What has gone back on the order, and how many of the broken items that was for.
    returned: int = 0
    settled: int = 0
    sources: list[Source] = field(default_factory=list)

    @property
    def unpaid(self) -> int:
        """How many of the broken items were bought, and have not been paid for."""
        return int(min(self.count, self.order.lines[0]["quantity"]) - self.settled)

    @property
    def damage(self) -> Decimal:
        """What the customer paid for those, in cents that are not yet rounded."""
        line = self.order.lines[0]
        return Decimal(worth(line) * self.unpaid) / int(line["quantity"])

    def words(self) -> str:
        name = self.other_product or self.order.products[0]["name"]
        complaint = {
            "broken": f"I ordered the {name}, and {self.count} arrived broken.",
            "lost": "The parcel never came, and the carrier says that it is lost.",
            "slow": "You took far too long to send this. I expect something back.",
        }[self.what]
        return f"From: {self.sender}\nOrder: {self.order.id}\n\n{complaint}"


class Claims:
    """Each public method that takes no argument draws one kind of claim."""

    def __init__(self, company: Company, random: Random) -> None:
        self.company, self.random = company, random
        self.strikes = {
            code: (
                first := date(2025, 3, random.randint(17, 21)),
                first + random.randint(2, 5) * DAY,
            )
            for code in sorted(random.sample([*CATALOGUE["countries"]], 5))
        }
        self.business_days, self.business_percent = random.randint(24, 30), random.choice([70, 80])
        refunded = returned(company.sources)
        self._orders = [
            order
            for order in orders_of(company.sources)[-7000:]
            if order.counts and order.shipped_on < TODAY and order.id not in refunded
        ]
        random.shuffle(self._orders)

    def age(self, order: Order, day: date) -> int:
        first, last = self.strikes.get(order.row["country"], (date.max, date.max))
        days = (order.shipped_on + n * DAY for n in range(1, _plain_age(order, day) + 1))
        return sum(not first <= each <= last for each in days)

    def owed(self, claim: Claim) -> int:
        """In cents of the order's currency."""
        order, fee = claim.order, claim.order.row["shipping_fee"]
        is_business = order.customer["segment"] == "business"
        if self.age(order, claim.day) > (self.business_days if is_business else DAYS):
            return 0
        if claim.sender.lower() != order.customer["email"] or claim.other_product:
            return 0
        is_fragile = claim.unpaid > 0 and order.products[0]["category"] == FRAGILE
        due = {
            "broken": claim.damage + fee * is_fragile,
            "lost": order.goods + fee,
            "slow": fee * ((order.shipped_on - order.placed_on).days >= 3),
        }[claim.what]
        due = Decimal(due) * (self.business_percent if is_business else 100) / 100
        return min(int(due.quantize(1, ROUND_HALF_UP)), order.goods + fee - claim.returned)

    def draw(
        self,
        what: str,
        fits: Callable[[Order, date], object] = lambda order, day: True,
        ages: range = range(4, 11),
        segment: str = "consumer",
        days_ago: range = range(2, 7),
    ) -> Claim:
        for order in self._orders:
            day = TODAY - timedelta(self.random.choice(days_ago))
            is_like = order.customer["segment"] == segment and self.age(order, day) in ages
            if is_like and fits(order, day):
                self._orders.remove(order)
                return Claim(order, day, what, order.customer["email"])
        raise LookupError(f"no order fits a claim that it was {what}")

    def file(self, claim: Claim, **fields: object) -> Ticket:
        subject = f"Claim on order {claim.order.id}"
        return self.company.ticket(
            claim.day, "Reporting", SUPPORT, subject, claim.words(), **fields
        )

    def discounted(self) -> Claim:
        return self.draw("broken", lambda o, _: o.lines[0]["discount"] and _is_several(o))

    def in_another_currency(self) -> Claim:
        claim = self.draw("lost", lambda o, _: o.row["currency"] != "EUR" and o.row["shipping_fee"])
        return replace(claim, sender=claim.sender.title())

    def more_than_were_bought(self) -> Claim:
        claim = self.draw("broken", lambda o, _: len(o.lines) > 1)
        return replace(claim, count=claim.order.lines[0]["quantity"] + 1)

    def never_bought(self) -> Claim:
        claim = self.draw("broken", lambda o, _: len(o.lines) == 1)
        make, thing = claim.order.products[0]["name"].split(" ", 1)
        other = next(name for name in CATALOGUE["makes"] if name != make)
        return replace(claim, other_product=f"{other} {thing}")

    def on_the_last_day(self) -> Claim:
        """It was shipped when it was still the day before in UTC."""
        return self.draw(
            "lost", lambda o, _: not o.row["shipped_at"].astimezone(ZONE).hour, range(14, 15)
        )

    def a_day_late(self) -> Claim:
        return self.draw("lost", lambda o, day: _plain_age(o, day) == 15, range(15, 16))

    def saved_by_a_strike(self) -> Claim:
        return self.draw("broken", lambda o, day: _plain_age(o, day) > 15, range(14, 15))

    def late_despite_a_strike(self) -> Claim:
        return self.draw("broken", lambda o, day: _plain_age(o, day) > 16, range(15, 16))

    def from_a_namesake(self) -> Claim:
        claim = self.draw("lost")
        return replace(claim, sender=claim.sender.replace("@", "1@"))

    def partly_refunded(self) -> Claim:
        return self._after("refund", self.draw("lost"), 3)

    def charged_back(self) -> Claim:
        return self._after("chargeback", self.draw("broken"), 1)

    def charged_back_in_vain(self) -> Claim:
        claim = self._after("chargeback", self.draw("lost"), 1)
        self._pay("dispute_won", claim, claim.returned, TODAY - DAY)
        return replace(claim, returned=0)

    def partly_settled_before(self) -> Claim:
        claim = self.draw("broken", lambda o, _: _is_several(o) and _is_sturdy(o))
        earlier = replace(claim, day=claim.order.shipped_on + 2 * DAY)
        paid = self.owed(earlier)
        note = f"PAY {paid / 100:.2f} {claim.order.row['currency']}"
        ticket = self.file(earlier, status="resolved", owner="mei", history=(("mei", note),))
        self._pay("refund", claim, paid, earlier.day)
        return replace(
            claim,
            count=claim.order.lines[0]["quantity"],
            returned=paid,
            settled=1,
            sources=[on_ticket(ticket, note), on_wiki(PAGE, "never pay twice")],
        )

    def slow(self) -> Claim:
        return self.draw("slow", lambda o, _: o.row["shipping_fee"] and _days_to_ship(o) == 3)

    def not_slow(self) -> Claim:
        return self.draw("slow", lambda o, _: o.row["shipping_fee"] and _days_to_ship(o) == 2)

    def fragile(self) -> Claim:
        return self.draw("broken", lambda o, _: o.row["shipping_fee"] and not _is_sturdy(o))

    def from_a_business(self) -> Claim:
        return self.draw("broken", lambda o, _: _is_sturdy(o), range(15, 22), "business")

    def _after(self, kind: str, claim: Claim, share: int) -> Claim:
        amount = (claim.order.goods + claim.order.row["shipping_fee"]) // share
        self._pay(kind, claim, amount, claim.day - DAY)
        return replace(claim, returned=amount)

    def _pay(self, kind: str, claim: Claim, amount: int, day: date) -> None:
        Trade(self.company.sources, self.random).payment(claim.order.row, kind, amount, at(day, 13))


KINDS = [
    Claims.discounted, Claims.in_another_currency, Claims.more_than_were_bought,
    Claims.never_bought, Claims.on_the_last_day, Claims.a_day_late, Claims.late_despite_a_strike,
    Claims.from_a_namesake, Claims.partly_refunded, Claims.charged_back,
    Claims.charged_back_in_vain, Claims.partly_settled_before, Claims.slow, Claims.not_slow,
    Claims.fragile,
]  # fmt: skip


def _plain_age(order: Order, day: date) -> int:
    return (day - order.shipped_on).days


def _days_to_ship(order: Order) -> int:
    return (order.shipped_on - order.placed_on).days


def _is_several(order: Order) -> bool:
    return bool(order.lines[0]["quantity"] > 1)


def _is_sturdy(order: Order) -> bool:
    return bool(order.products[0]["category"] != FRAGILE)
