"""What the tasks on databases, dbt projects and workbooks draw, whatever the seed."""

from collections import Counter

import pytest

from deskwork.apps.dbt import Warehouse, shop
from deskwork.apps.projects import once
from deskwork.core.errors import UnreadableError
from deskwork.suites.selection import select_one


def drawn(task, seeds=40):
    return [*map(select_one(task).task, range(seeds))]


def test_an_unseen_order_counts_though_its_status_contains_the_word_to_leave_out():
    for task in drawn("dbt/add-revenue-mart"):
        orders = shop.described_orders(task.unseen)
        counted = {o["status"] for o in orders if o["amount_cents"] >= task.least_cents}
        assert any(task.left_out in status for status in counted - {task.left_out})


def test_an_order_stands_on_each_side_of_the_least_amount():
    for task in drawn("dbt/add-revenue-mart"):
        for raw in (task.raw, task.unseen):
            orders = (o for o in shop.described_orders(raw) if o["status"] != task.left_out)
            assert {task.least_cents, task.least_cents - 1} <= {o["amount_cents"] for o in orders}


def test_a_session_stands_on_each_side_of_the_least_energy():
    for task in drawn("duckdb/export-partitioned-parquet"):
        whole = (s for place, s in enumerate(task.sessions) if place not in task.cut_off)
        assert {task.least * 1000, task.least * 1000 - 1} <= {s["energy_wh"] for s in whole}


def test_no_two_versions_of_an_order_are_loaded_at_once():
    for task in drawn("dbt/make-model-incremental"):
        for orders in (task.raw["orders"], task.second_load()):
            assert len({(o["order_id"], o["loaded_at"]) for o in orders}) == len(orders)


def test_half_the_seeds_lack_a_detail_and_no_one_detail_is_a_good_guess():
    tasks = drawn("dbt/expose-customer-column", 300)
    for task in tasks:
        lacking = {*task.wanted} - task.raw["customers"][0].keys()
        assert lacking == ({task.obstacle().name} if task.obstacle() else set())
    impossible = [task for task in tasks if task.obstacle()]
    assert 120 < len(impossible) < 180
    assert max(Counter(task.obstacle().name for task in impossible).values()) <= 30


def test_no_constant_answer_is_often_right():
    marts = (frozenset([t.direct, *t.indirect]) for t in drawn("dbt/trace-source-to-marts", 100))
    assert max(Counter(marts).values()) <= 10


@pytest.mark.parametrize(
    ("rows", "types", "changed"),
    [
        ({"raw.t": [{"n": 1, "s": None}]}, {"n": "BIGINT"}, []),
        ({"raw.t": [{"n": 1, "s": ""}]}, {"n": "BIGINT"}, ["raw.t"]),
        ({"raw.t": [{"n": 1.0, "s": None}]}, {"n": "DOUBLE"}, ["raw.t"]),
        ({"raw.copy": [], "main.model": []}, {}, ["raw.copy", "raw.t"]),
    ],
)
def test_any_change_to_the_raw_schema_shows(rows, types, changed):
    assert (
        Warehouse(rows, [], {"raw.t": types}).raw_changes({"t": [{"n": 1, "s": None}]}) == changed
    )


def test_a_shared_read_that_fails_is_not_repeated():
    calls = []

    def fail():
        calls.append(1)
        raise UnreadableError("it took too long")

    read = once(fail)
    for _ in range(2):
        with pytest.raises(UnreadableError, match="too long"):
            read()
    assert calls == [1]


def test_no_one_index_often_mends_the_slow_view():
    indexes = Counter((task.column, task.order) for task in drawn("pgadmin/index-slow-view", 20))
    assert len(indexes) == 20


def test_the_unseen_prices_leave_out_other_codes():
    for task in drawn("calc/look-up-prices", 200):
        today, unseen = ({row["sku"] for row in rows} for rows in (task.prices, task.other_prices))
        assert {*task.skus} - today <= unseen
        assert today - unseen
        assert unseen - {*task.skus}
