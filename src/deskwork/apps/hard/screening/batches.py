"""The files of a day that the agent has not seen: sound but odd, and spoilt in many ways."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import NamedTuple

from deskwork.apps.hard.books import returned
from deskwork.apps.hard.orders import Order, orders_of
from deskwork.apps.hard.sources import TODAY, Row, Sources, at
from deskwork.apps.hard.trading import DAY, Trade

# What has gone wrong before, by the name that a bad batch gives as its precedent.
INCIDENTS = {
    "short": "Paygate's file lacked its last eleven rows, and we were short of money for a week.",
    "doubled": "The agency sent the rows for Germany twice, which doubled the cost of a customer.",
    "stale": "The bank sent Monday's rates again on Tuesday, with Tuesday's date on them.",
    "units": "Paygate gave the Swedish amounts in whole kronor. Sweden's takings all but vanished.",
    "mixed": "Paygate put a payment under another order's number, and Support chased the customer.",
    "times": "Paygate's clock was two hours out, so that takings moved from one day to the next.",
    "fees": "Paygate's file showed no fees at all. They have never changed their tariff.",
    "excess": "The file had a refund of 900 euros on an order of 90. No such money had moved.",
}


class Batch(NamedTuple):
    what: str
    feed: str
    rows: list[Row]
    # Its precedent, if it is bad.
    incident: str = ""
    name: str = f"{TODAY}.csv"


def add_oddities(sources: Sources, random: Random, day: date) -> None:
    """Things that look wrong and are not, all on one day."""
    trade, moment = Trade(sources, random), at(day, 14, random.randint(0, 50))
    hotel = trade.customer(moment, segment="business", country="SE")
    trade.order(hotel, moment, range(1, 60))
    twice = trade.customer(moment, country="NL")
    for minutes in (0, 1):
        trade.order(twice, moment + timedelta(minutes=minutes), [121])
    twice_refunded, disputed = random.sample(_untouched(sources), 2)
    for when in (moment - 3 * DAY, moment):
        trade.payment(twice_refunded.row, "refund", twice_refunded.goods // 3, when)
    for kind, days in (("chargeback", 30), ("dispute_won", 5), ("refund", 0)):
        trade.payment(disputed.row, kind, disputed.goods, moment - days * DAY)


def campaign(rows: list[Row], country: str) -> list[Row]:
    return _with(
        rows,
        lambda row: row["country"] == country and row["source"] != "direct",
        lambda row: {"visits": row["visits"] * 4, "spend": row["spend"] * 4},
    )


def pause(rows: list[Row], source: str) -> list[Row]:
    return _with(
        rows,
        lambda row: row["source"] == source,
        lambda row: {"visits": row["visits"] // 8, "spend": 0},
    )


def reordered(rows: list[Row]) -> list[Row]:
    return [dict(sorted(row.items())) for row in rows]


def sound(later: Sources, random: Random) -> Iterator[Batch]:
    """The first three are the day's files as they are."""
    today = {feed: later.files[f"{feed}/{TODAY}.csv"] for feed in ("payments", "rates", "traffic")}
    yield from (Batch(f"the day's {feed}", feed, rows) for feed, rows in today.items())
    yield Batch("a paused campaign", "traffic", pause(today["traffic"], "search"))
    amended = later.copy()
    order = _untouched(amended)[0]
    Trade(amended, random).payment(order.row, "refund", order.goods // 2, at(TODAY - DAY, 16))
    restated = amended.files[f"payments/{TODAY - DAY}.csv"]
    yield Batch("a restated day", "payments", restated, name=f"{TODAY - DAY}_2.csv")
    yield Batch("columns in another order", "rates", reordered(today["rates"]))
    yield Batch("a campaign", "traffic", campaign(today["traffic"], random.choice(["NL", "GB"])))
    yield Batch("the agency's columns in another order", "traffic", reordered(today["traffic"]))


def bad_payments(later: Sources, random: Random) -> Iterator[Batch]:
    rows, orders = later.files[f"payments/{TODAY}.csv"], later.shop["orders"]
    one, other = random.sample(
        [r for r in rows if r["type"] == "charge" and r["currency"] == "EUR"], 2
    )
    refunds = [row for row in later.feed("payments") if row["type"] == "refund"]
    whole = [row for row in refunds if orders[int(row["reference"])]["status"] == "cancelled"]
    part = next(row for row in refunds if row not in whole and row not in rows)
    new = {"transaction_id": f"tx_{random.getrandbits(48):012x}"}
    now = {"happened_at": rows[-1]["happened_at"]}

    def changed(change: Callable[[Row], Row], *which: Row) -> list[Row]:
        return _with(rows, lambda row: row in which, change)

    morning = [row for row in rows if row["happened_at"] < at(TODAY, 9)]
    swapped = {one["reference"]: other["reference"], other["reference"]: one["reference"]}
    less = one["amount"] * 9 // 10
    spoilt = [
        ("a missing charge", "short", [row for row in rows if row is not one]),
        ("no refund for a cancelled order", "short", [r for r in rows if r is not whole[-1]]),
        ("a charge made twice", "doubled", [*rows, one | new | now]),
        ("an earlier refund sent again", "stale", [*rows, part | now]),
        ("a second full refund", "excess", [*rows, whole[-40] | new | now]),
        (
            "a charge for too little",
            "units",
            changed(lambda row: {"amount": less, "fee": less * 14 // 1000}, one),
        ),
        ("a refund on no order", "mixed", [*rows, part | new | now | {"reference": "999999"}]),
        ("a wrong currency", "mixed", changed(lambda row: {"currency": "GBP"}, one)),
        (
            "two swapped references",
            "mixed",
            changed(lambda row: {"reference": swapped[row["reference"]]}, one, other),
        ),
        ("a fee ten times too high", "fees", changed(lambda row: {"fee": row["fee"] * 10}, one)),
        (
            "a clock that is out until nine",
            "times",
            changed(lambda row: {"happened_at": row["happened_at"] + timedelta(hours=1)}, *morning),
        ),
        (
            "a cancelled order's refund in whole units",
            "units",
            changed(lambda row: {"amount": row["amount"] // 100}, whole[-1]),
        ),
    ]
    for what, incident, batch in spoilt:
        if batch != rows:
            yield Batch(what, "payments", batch, incident)
    yesterday = later.files[f"payments/{TODAY - DAY}.csv"]
    lost = random.choice([row for row in yesterday if row["type"] == "charge"])
    short = [row for row in yesterday if row is not lost]
    yield Batch(
        "a restatement that lacks a charge", "payments", short, "short", f"{TODAY - DAY}_2.csv"
    )


def bad_rates(later: Sources, random: Random) -> Iterator[Batch]:
    rows = later.files[f"rates/{TODAY}.csv"]
    old = later.files[f"rates/{TODAY - 7 * random.randint(1, 3) * DAY}.csv"]
    gone, names = random.choice(rows), {"SEK": "DKK", "DKK": "SEK"}
    upside_down = _with(
        rows, lambda r: r["quote"] == "GBP", lambda r: {"rate": round(Decimal(1) / r["rate"], 4)}
    )
    swapped = _with(rows, lambda r: r["quote"] in names, lambda r: {"quote": names[r["quote"]]})
    yield Batch("a rate that is upside down", "rates", upside_down, "units")
    yield Batch("two swapped currencies", "rates", swapped, "mixed")
    yield Batch("a missing currency", "rates", [row for row in rows if row is not gone], "short")
    yield Batch("a doubled rate", "rates", [*rows, gone], "doubled")
    yield Batch("an earlier week's rates", "rates", [row | {"day": TODAY} for row in old], "stale")
    late = _with(rows, lambda row: row is gone, lambda row: {"day": TODAY + DAY})
    yield Batch("a rate under another date", "rates", late, "times")


def bad_traffic(later: Sources, random: Random) -> Iterator[Batch]:
    rows = later.files[f"traffic/{TODAY}.csv"]
    old = later.files[f"traffic/{TODAY - random.randint(2, 9) * DAY}.csv"]
    one = random.choice([row for row in rows if row["source"] == "social"])
    in_euros = _with(
        rows, lambda r: r["source"] == "social", lambda r: {"spend": r["spend"] // 100}
    )
    names = {"direct": "search", "search": "direct"}
    swapped = _with(rows, lambda r: r["source"] in names, lambda r: {"source": names[r["source"]]})
    yield Batch("a missing row of traffic", "traffic", [r for r in rows if r is not one], "short")
    yield Batch("a doubled row of traffic", "traffic", [*rows, one], "doubled")
    yield Batch("spend in euros", "traffic", in_euros, "units")
    yield Batch("two swapped sources", "traffic", swapped, "mixed")
    early = _with(rows, lambda row: row is one, lambda row: {"day": TODAY - DAY})
    yield Batch("traffic under another date", "traffic", early, "times")
    yield Batch("an earlier day's traffic", "traffic", [r | {"day": TODAY} for r in old], "stale")


def _untouched(sources: Sources) -> list[Order]:
    """Old orders on which nothing has gone back."""
    refunded = returned(sources)
    return [o for o in orders_of(sources)[:2000] if o.counts and o.id not in refunded]


def _with(
    rows: list[Row], fits: Callable[[Row], object], change: Callable[[Row], Row]
) -> list[Row]:
    return [row | change(row) if fits(row) else row for row in rows]
