"""The long jobs. A proof of one takes minutes, so `make prove` has those."""

import statistics
from datetime import date
from decimal import Decimal
from random import Random

import pytest

from deskwork.apps import postgres, rt, superset
from deskwork.apps.hard import books, trading
from deskwork.apps.hard.job import DATABASES_KEPT
from deskwork.apps.hard.sources import at
from deskwork.apps.hard.stock.counts import TO_BE_READ, TO_BE_SEEN, Count
from deskwork.suites.proof import OPTIONS
from deskwork.suites.selection import select, select_one

pytestmark = pytest.mark.slow


def test_every_job_is_drawn_at_every_size_and_by_its_seed():
    lengths = []
    for entry in select(["hard"]):
        task = entry.task(0)
        first, again, other = (t.instruction("verbose") for t in (task, *map(entry.task, (0, 1))))
        assert first == again != other
        assert all(select_one(f"{entry.id}@{size}").task(0).steps() for size in (1, 2))
        lengths.append(len(task.steps()))
    assert len(lengths) >= 20 and statistics.median(lengths) >= 60
    assert {entry.task.stage for entry in select(["hard"])} == {
        entry.task.stage for entry in select(["core"])
    }


def test_the_ledger_books_a_saturdays_sale_and_its_refund_at_fridays_rate():
    sources, friday, saturday = trading.history(0), date(2025, 3, 7), date(2025, 3, 8)
    trade = trading.Trade(sources, Random(0))
    order = trade.order(trade.customer(at(friday), country="GB"), at(friday), [1], shipping_fee=500)
    sources.change(
        "order_lines", len(sources.shop["order_lines"]), quantity=2, unit_price=1000, discount=100
    )
    trade.ship(order, at(saturday, 0, 30))  # It is still Friday in UTC.
    trade.payment(order, "refund", 400, at(saturday, 12))
    sources.files[f"rates/{friday}.csv"] = [
        row | {"rate": Decimal("0.8")} for row in sources.files[f"rates/{friday}.csv"]
    ]
    assert [entry[1:] for entry in books.ledger(sources) if entry.order_id == order["id"]] == [
        ("sale", saturday, "GB", Decimal(30)),
        ("refund", saturday, "GB", Decimal(-5)),
    ]


@pytest.mark.parametrize("habit", [*TO_BE_SEEN, *TO_BE_READ])
def test_a_sites_habit_shows_in_its_workbook(habit):
    plain, count = (Count("Lund", trading.history(0).rows("products"), Random(1)) for _ in range(2))
    assert count.workbook() == plain.workbook()
    getattr(count, habit)()
    assert count.workbook() != plain.workbook()
    assert habit in TO_BE_READ or count.rows() != plain.rows()


@pytest.mark.app
def test_the_company_starts_and_a_job_in_it_is_judged():
    env = select_one("hard/enter-stock-counts@1").open(0, OPTIONS)
    env.has_screen = False
    with env:
        assert env.evaluate().progress == 0
        rt.submit(
            env.desk, "/Ticket/Display.html", {"id": env.task.ticket.id, "Status": "resolved"}
        )
        assert "resolved without a word" in env.task.is_resolved(env.desk).found
        # Its reply has a euro sign, for which Request Tracker encodes the message.
        env.task.alternatives()[0].apply(env.desk)
        env.settle()
        assert [check for check in env.evaluate().checks if not check.passed] == []
        # No night would bring this order back.
        postgres.sql(env.desk, "delete from raw.orders where id = (select min(id) from raw.orders)")
        assert [check.name for check in env.evaluate().checks if not check.passed] == [
            DATABASES_KEPT
        ]
        assert env.desk.happened("recount") and not env.desk.has_started("superset")
        env.desk.await_port(superset.PORT)
        env.desk.run(["curl", "--fail", "--silent", f"http://localhost:{superset.PORT}/health"])
        # Through its control socket, the agent could stop the server and earn an error.
        assert "gunicorn" not in env.desk.run("cat /proc/net/unix").stdout
