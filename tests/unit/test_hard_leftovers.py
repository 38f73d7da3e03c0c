"""What the long jobs make of work that leaves too much behind, or takes too much away."""

import json
from datetime import date
from random import Random

import pytest

from deskwork.apps.hard.alerts.hub import EMPTY, JOBS, Hub
from deskwork.apps.hard.company import Company
from deskwork.apps.hard.erasure.copies import GuestList, YearEndArchive
from deskwork.apps.hard.revenue.shop import QuietCorrection
from deskwork.apps.hard.sources import TODAY, day_of
from deskwork.apps.hard.tasks.retire_old_tables import copies_of
from deskwork.apps.hard.trading import Trade

ROOM, BO = ["Room", 400], ["Bo Ek", "bo@example.com", "Lund"]


@pytest.mark.parametrize(
    ("now", "is_left", "is_lost"),
    [
        ([ROOM, BO], False, False),
        ([["Room", 400.0], [None, None, None], BO, ["One guest was taken out"]], False, False),
        ([ROOM, [None, None, "Lund"], BO], True, False),
        ([BO], False, True),
        ([ROOM, BO[:2]], False, True),
    ],
)
def test_a_guests_whole_line_goes_and_no_other(now, is_left, is_lost):
    before = [ROOM, ["Ana Underhill", "ana@example.com", "Lund"], BO]
    texts = json.dumps(before), json.dumps(now), ["Underhill"]
    assert bool(GuestList().remains(*texts)) is is_left
    assert bool(GuestList().losses(*texts)) is is_lost


@pytest.mark.parametrize(("holder", "is_left"), [(None, False), ("Ana Ek", True), ("x", True)])
def test_a_name_in_the_archive_becomes_null_though_it_is_no_trace(holder, is_left):
    hers = {"account_no": 1, "holder": "Ana Ek", "tel": "555123"}
    namesake = {"account_no": 2, "holder": "Ana Ek", "tel": "555987"}
    before, now = [hers, namesake], [hers | {"holder": holder, "tel": None}, namesake]
    left = YearEndArchive().remains(json.dumps(before), json.dumps(now), ["555123"])
    assert bool(left) is is_left


@pytest.mark.parametrize(
    ("table", "digest", "is_kept"),
    [
        ("archive.t1", "7", True),
        ("archive.visits_eu", None, True),
        ("legacy.visits_eu", "7", True),
        ("scratch.t1", "7", False),
        ("ops.retired", "8", False),
    ],
)
def test_a_copy_of_an_old_table_is_known_by_its_rows_too(table, digest, is_kept):
    twin = {"legacy.prices_eu": "7"}
    copies = copies_of("visits_eu", twin | {"legacy.visits_eu": "7"}, twin | {table: digest})
    assert copies == [table] * is_kept


@pytest.mark.parametrize(
    ("subject", "passes"),
    [
        ("clean_web gives no rows", True),
        ("send_bank is held up: clean_web is empty, though get_stock worked", True),
        ("clean_web or get_prices is empty", False),
        (" ".join(JOBS), False),
        ("A job gives no rows", False),
    ],
)
def test_a_new_ticket_names_no_job_that_is_unrelated_to_its_cause(subject, passes):
    edges = [("get_stock", "clean_web"), ("clean_web", "send_bank")]
    assert Hub(edges, {("clean_web", TODAY): EMPTY}).is_for_a_silent_cause(subject) is passes


def test_the_shop_next_corrects_lines_as_old_as_the_first():
    company = Company(0)
    cause, trade = QuietCorrection(company, Random(0)), Trade(company.sources, Random(0))
    cause.happen(trade)
    cause.recur(trade)

    def ages(orders, today):
        return {today - day_of(company.sources.shop["orders"][n]["placed_at"]) for n in orders}

    assert ages(cause.later_orders, TODAY) == ages(cause.orders, date(2025, 3, 20))
