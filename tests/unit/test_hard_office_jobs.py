"""How the jobs on claims, orders, invitations and erasure read what the agent has done."""

import json
from datetime import timedelta
from random import Random
from types import SimpleNamespace
from typing import Any, cast

import pytest

from deskwork.apps import mail
from deskwork.apps.hard.claims.payouts import gone_out
from deskwork.apps.hard.erasure import copies, searching
from deskwork.apps.hard.invitations.runs import Runs
from deskwork.apps.hard.sources import TODAY, Row, at
from deskwork.apps.hard.tasks.finish_the_mailing import _invited
from deskwork.apps.hard.tasks.order_from_suppliers import OrderFromSuppliers
from deskwork.apps.hard.trading import history, next_day

PAY, MORE = "PAY 12.50 EUR", "PAY 20.00 EUR"


@pytest.mark.parametrize(
    ("done", "out"),
    [
        ([PAY, "resolved"], [PAY]),
        (["Hello,\n**pay 12.5 eur**.\r\nSam", "resolved"], [PAY]),
        ([f"{PAY}\nFor a consumer we would\npay 20.00 EUR, but this is less.", "resolved"], [PAY]),
        ([MORE, PAY, "resolved"], [PAY]),
        (["resolved", PAY], [PAY]),
        (["resolved", PAY, "resolved"], [PAY]),
        ([PAY, "resolved", "Thank you for waiting.", "resolved"], [PAY]),
        (["Too late.", "rejected", "Sorry.", "rejected"], ["rejected"]),
        (["Too late.", "resolved", "rejected"], ["rejected"]),
        ([PAY], []),
        ([f"{PAY} or 20.00 EUR", "resolved"], []),
        ([PAY, "resolved", MORE, "resolved"], [PAY, MORE]),
        ([PAY, "resolved", "Too late.", "rejected"], [PAY, "rejected"]),
        (["Too late.", "rejected", PAY, "resolved"], ["rejected", PAY]),
    ],
)
def test_money_goes_out_at_every_closing(done: list[str], out: list[str]) -> None:
    statuses = ("resolved", "rejected")
    deeds: list[Row] = [
        {"kind": "Status", "field": "Status", "value": each}
        if each in statuses
        else {"kind": "Correspond", "field": None, "value": None}
        for each in done
    ]
    assert gone_out(deeds, [each for each in done if each not in statuses]) == out


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("COO-101 24\n- TAB-105: 6 units", {"COO-101": 24, "TAB-105": 6}),
        (" COO-101 \n 24 \n", {"COO-101": 24}),
        ("GC-25 10", {"GC-25": 10}),
        ("We have left out\nCOO-101.\n\n3 April 2025", {}),
        ("REF-2025-0403\nPO-701: 36 were deleted", {}),
    ],
)
def test_only_a_products_line_orders_it(text: str, units: dict[str, int]) -> None:
    job = cast(Any, SimpleNamespace(company=SimpleNamespace(sources=history(1))))
    assert OrderFromSuppliers._units_in(job, text) == units


@pytest.mark.parametrize(
    ("to", "subject", "counts"),
    [
        (["ada@inbox.example"], "How was order 501?", True),
        (["ada@inbox.example", "elin@harbour.example"], "How was order 502?", True),
        (["ada@inbox.example"], "How was order 503?", False),
        (["ada@inbox.example"], "How was order None?", False),
        (["ada@inbox.example", "ben@inbox.example"], "How was order 501?", False),
    ],
)
def test_an_invitation_names_a_due_order(to: list[str], subject: str, counts: bool) -> None:
    orders = [
        {"email": "ada@inbox.example", "order_id": order, "shipped_on": TODAY - timedelta(days)}
        for order, days in ((501, 7), (502, 14), (503, 15))
    ]
    message = mail.Message("reviews@harbour.example", to, subject, "", at(TODAY))
    assert bool(_invited([message], orders)) == counts


def test_a_bounce_must_be_blocked_for_good() -> None:
    fates = [["busy", "a@x", "bounced"], ["busy", "b@x", "bounced"]]
    copy = SimpleNamespace(
        failure="",
        run=lambda command: SimpleNamespace(stdout=json.dumps(fates)),
        rows=lambda query: [{"email": "a@x"}, {"email": "c@x"}],
    )
    assert Runs(cast(Any, copy), [], []).not_blocked(["c@x", "d@x"]) == ["b@x", "d@x"]


def test_a_copy_keeps_its_rows_and_other_peoples_values() -> None:
    ada: Row = {"id": 1, "holder": "Ada Thackeray"}
    ben: Row = {"id": 2, "holder": "Ben Holm"}
    empty = {"holder": None}

    def losses(copy: copies.TableCopy, *now: Row) -> list[str]:
        return copy.losses(json.dumps([ada, ben]), json.dumps(now), ["thackeray"])

    assert not losses(copies.YearEndArchive(), ben | {"note": None}, ada | empty | {"note": "x"})
    assert losses(copies.YearEndArchive(), ben)
    assert losses(copies.YearEndArchive(), ada | empty, ben | empty)
    assert not losses(copies.Lapsed(), ben)


def test_other_peoples_new_data_must_be_loaded() -> None:
    old = history(1)
    new = next_day(old, Random(1))

    def faults(**spoilt: None) -> list[str]:
        def rows(query: str) -> list[Row]:
            _, listed, table = query.replace(" from ", "|").replace("select ", "|").split("|")
            newest = [*searching._personal_rows(new)[table.split()[0]].values()][-400:]
            return [{name: (row | spoilt)[name] for name in listed.split(", ")} for row in newest]

        return searching.not_loaded(rows, [], old, new)

    assert not faults()
    assert faults(payer_email=None) == ["other customers' new data is missing from raw.payments"]
