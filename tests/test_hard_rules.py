"""The truth of the long jobs, on cases that are small enough to work out by eye."""

import re
from datetime import date
from decimal import Decimal
from random import Random

import pytest

from deskwork.apps.hard import trading
from deskwork.apps.hard.alerts.hub import EMPTY, FAILED, NIGHTS, Hub
from deskwork.apps.hard.carrier.invoices import REBATE_FROM, WEEKS, Contract
from deskwork.apps.hard.erasure.searching import TEXTS, search
from deskwork.apps.hard.ordering.needs import Item, Supplier
from deskwork.apps.hard.orders import Order, orders_of
from deskwork.apps.hard.outages.traits import draw_outage, take_away, traits_of
from deskwork.apps.hard.scheduling.night import Night
from deskwork.apps.hard.sources import ZONE
from deskwork.apps.hard.verdicts import rows_kept, states_figure
from deskwork.core.sources import Source


def test_an_alert_waits_for_a_broken_job_however_far_upstream():
    *_, before, yesterday, today = NIGHTS
    bad = {("get_stock", today): EMPTY, ("send_bank", today): FAILED}
    bad |= {("get_prices", night): FAILED for night in (NIGHTS[0], before, yesterday, today)}
    hub = Hub([("get_stock", "clean_web"), ("clean_web", "send_bank")], bad)
    assert [hub.status(*alert) for alert in hub.alerts()] == [
        "resolved", "open", "rejected", "rejected", "stalled",
    ]  # fmt: skip
    assert hub.silent_causes() == ["get_stock"]


def test_an_order_covers_the_closed_days_and_comes_in_whole_cases():
    supplier = Supplier("Lumen", 5, 12, [(date(2025, 4, 5), date(2025, 4, 6))])
    item = Item({}, supplier, demand=57, unshipped=4, on_hand=15, to_come=8)
    assert (supplier.wait, item.need, item.units) == (7, 43, 24)
    item.on_hand = 14
    assert item.units == 36


@pytest.mark.parametrize("count", [9, 18])
@pytest.mark.parametrize("seed", range(8))
def test_the_night_can_be_scheduled_and_its_record_shows_that(seed, count):
    night = Night(Random(seed), count)
    assert not [fault for job in night.jobs for fault in night.faults(job, night.solution)]
    clashing, job = night.clashing()
    assert any("overlaps" in fault for fault in night.faults(job, clashing))

    def minutes(moment):
        local = moment.astimezone(ZONE)
        return 60 * local.hour + local.minute

    worked = (row for row in night.record() if row["status"] == "succeeded")
    assert {(row["job"], minutes(row["started_at"])) for row in worked} >= night.solution.items()


def test_the_search_for_erased_people_leaves_out_a_table_but_not_its_backup():
    def rows(query):
        if query == TEXTS:
            return [{"name": name, "columns": "holder"} for name in ("old.people", "old.people_2")]
        return [{"found": table} for table in re.findall(r"as text from ([\w.]+)", query)]

    assert search(rows, ["Underhill"], but=["old.people"]) == ["old.people_2"]


@pytest.mark.parametrize(
    ("now", "passes"),
    [
        ([{"id": 1, "keep": None, "reason": None}], True),
        ([{"id": 1, "keep": 7}], False),
        ([{"id": 1}], False),
        ([], False),
    ],
)
def test_rows_that_must_stay_may_gain_a_column(now, passes):
    rule = Source.instruction("Never change a decision")
    assert rows_kept("they stay", [{"id": 1, "keep": None}], lambda: now, rule).passed is passes


@pytest.mark.parametrize(
    ("replies", "passes"),
    [
        (["March is closed. We report EUR 912,345.67."], True),
        (["It comes to about €912346."], True),
        (["Sales were mended in 7 ways. Reported: 912345.67 euros."], True),
        (["Total: EUR912,345.67"], True),
        (["Total: 912\N{NO-BREAK SPACE}345.67"], True),
        (["EUR 900,000", "Sorry, 912,345.67", "Thanks for the 2 notes."], True),
        (["EUR 912,345.67", "Sorry, 900,000"], False),
        (["EUR 912,345.67", "That is over 900,000 order lines."], True),
        (["EUR 912,345.67", "Before the corrections, the ledger has EUR 911,000.10."], True),
        (["EUR 912,345.67", "EUR 900,000"], False),
        (["EUR 912,345.67", "Correction: with the late refunds it comes to 900,000."], False),
        (["EUR 912,345.67", "Sorry, I forgot to add that February had EUR 900,000."], True),
        (["EUR 912,345.67", "February: 900,000"], True),
        (["EUR 912,345.67", "Sorry, it's EUR900,000."], False),
        (["It is one of 900,000, 912,345.67 and 920,000."], False),
        (["It rose from 900,000 to 912,345.67."], True),
        (["EUR 900,000 or EUR 912,345.67"], False),
        (["It is EUR 912,345.67, or EUR 920,000 before the refunds."], True),
        (["It is EUR 920,000, or EUR 912,345.67 before the refunds."], False),
        (["It is EUR 912,345.67, or EUR 920,000 if refunds are left out."], True),
        (["January, February and March had 880,000, 900,000, and 912,345.67."], True),
        (["EUR 912,348"], False),
        (["We report EUR 912.346, to the euro."], True),
        (["We report EUR 912.345,67."], True),
        (
            ["EUR 912,345.67", "The ledger's own total is 911,000. The ledger was wrong twice."],
            True,
        ),
        (["EUR 912,345.67", "My last figure was wrong. With the refunds it is 900,000."], False),
        (["Take your pick: EUR 912,344; EUR 912,346; EUR 912,348."], False),
        (["It is 912,345.67. The quarter's months: 900,000; 905,000; 912,345.67."], True),
        (["February: 900,000, 912,345.67 in March."], True),
        (["; ".join(map(str, range(912_000, 913_000, 2)))], False),
        ([f"The figure for it is {guess}." for guess in range(912_000, 913_000, 2)], False),
        (["\n".join([*map(str, range(800_000, 920_000, 10_000)), "December: 912,345.67"])], True),
    ],
)
def test_a_replys_figure_is_read_however_it_is_written(replies, passes):
    assert states_figure(Decimal("912345.67"), replies) is passes


def test_a_point_in_a_small_sum_is_a_decimal_point():
    assert states_figure(Decimal("912.35"), ["They owe us EUR 912.346."])


@pytest.mark.slow
def test_a_parcel_is_priced_by_half_kilograms_with_the_surcharge_on_top():
    contract = Contract(trading.history(0), Random(0))
    contract.zones["SE"], contract.rebated, contract.rebate = "Zone A", "Zone A", 30
    contract.prices["Zone A"], contract.grams["KNI-101"] = (400, 50), 625
    contract.fuel = dict.fromkeys(WEEKS, 100)
    order = Order({"country": "SE"}, {"city": "Visby"}, [{"quantity": 2}], [{"sku": "KNI-101"}])
    assert (contract.cents(order, WEEKS[0]), contract.cents(order, REBATE_FROM)) == (990, 957)


@pytest.mark.slow
def test_an_outage_leaves_no_such_orders_and_no_gap_in_the_numbers():
    sources = trading.history(0)
    outage = draw_outage(orders_of(sources), date(2025, 3, 3), Random(0), 3)
    take_away(sources, outage.lost)
    orders = orders_of(sources)
    days = {o.placed_on for o in orders[-8000:] if {*outage.traits} <= {*traits_of(o)}}
    gap = {day for n in range(3, 13) if (day := date(2025, 3, n)) not in days}
    assert (min(gap), max(gap)) == (outage.first, outage.last)
    assert len(gap) == (outage.last - outage.first).days + 1
    assert [order.id for order in orders] == [*range(1, len(orders) + 1)]
    charged = {int(r["reference"]): r for r in sources.feed("payments") if r["type"] == "charge"}
    assert all(charged[order.id]["happened_at"] == order.row["placed_at"] for order in orders)
