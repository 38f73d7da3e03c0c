"""What the tasks on dbt, dlt and Airbyte projects draw, and how they read a project."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from deskwork.apps import airbyte, dbt, dlt, duckdb
from deskwork.apps.dbt import Warehouse, shop
from deskwork.apps.projects import Contents
from deskwork.core.errors import UnreadableError
from deskwork.suites.selection import select_one

OWN = {
    "_airbyte_raw_id": "06774858-0000-7000-8000-5e1f0c2a9b7d",
    "_airbyte_extracted_at": "2025-01-01",
    "_airbyte_meta": "{}",
}


def drawn(task):
    return map(select_one(task).task, range(40))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("target/run/shop/models/orders.sql", True),
        ("target/run/shop/seeds/rates.csv", True),
        ("target/compiled/shop/from remote system/sql/inline_query", False),
        ("warehouse.duckdb.tmp/duckdb_temp_block-1.block", False),
        ("models/.orders.sql.swp", False),
        ("warehouse.duckdb.tmp/orders.csv", True),
        ("target/run/orders.sql", True),
        ("target/run/shop/models/orders.csv", True),
        (".git/orders.csv", True),
        ("logs/dbt.log.csv", True),
        ("orders.swp", True),
        ("macros/__pycache__/tax.cpython-311.pyc", False),
        ("logs/dbt.log", False),
        ("logs/orders.csv", True),
        ("target/orders.json", True),
        ("models/logs/orders.sql", True),
        ("models/old.bak/orders.sql", True),
    ],
)
def test_a_model_is_a_new_file_whatever_its_folder_is_called(name, counts):
    desk = holding({name: ""})
    assert dbt.SHOP.changes(desk, {}) == [name] * counts


def holding(files):
    return SimpleNamespace(
        files=lambda _: [*files], read=lambda path: files[path.partition("/")[2]].encode()
    )


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("target/run/shop/models/staging/stg_orders.sql", False),
        ("target/compiled/shop/models/staging/staging.yml/unique_stg_orders_order_id.sql", False),
        ("target/compiled/shop/analyses/scratch.sql", False),
        ("target/compiled/shop/models/staging/staging.yml/dump.csv", True),
        ("target/run/shop/models/staging/dump.sql", True),
        ("models/staging/stg_orders.sql.bak", True),
    ],
)
def test_a_by_product_or_backup_needs_a_file_that_it_comes_from(name, counts):
    log = {"logs/dbt.log": 'Writing injected SQL for node "analysis.shop.scratch"'}
    desk = holding(dbt.FILES | log | {name: "1001,7,shipped"})
    assert dbt.SHOP.changes(desk, dbt.FILES) == [name] * counts


@pytest.mark.parametrize("status", [124, 139, -11])
def test_a_warehouse_that_stalls_or_crashes_its_reader_is_no_fault(status):
    with pytest.raises(UnreadableError):
        Warehouse.of(SimpleNamespace(run=lambda *_, **__: SimpleNamespace(status=status)))


def test_a_value_that_json_lacks_is_no_fault():
    ran = SimpleNamespace(status=0, stdout='[{"station":nan}]')
    assert duckdb.rows(SimpleNamespace(run=lambda *_, **__: ran), "from t") is None


@pytest.mark.parametrize("project", [airbyte.CONNECTORS, dlt.LOADER])
@pytest.mark.parametrize(
    "name",
    ["logs/dump.json", "target/manifest.json", ".cache/dump.json", "dump.log", "dump.json.bak"],
)
def test_what_the_tool_does_not_write_is_a_new_file(project, name):
    assert project.changes(SimpleNamespace(files=lambda _: [name]), {}) == [name]


def test_a_backup_of_a_file_that_is_there_is_no_new_file():
    desk = SimpleNamespace(files=lambda _: ["load.py", "load.py.bak"], read=lambda _: b"")
    assert dlt.LOADER.changes(desk, {"load.py": ""}) == []


@pytest.mark.parametrize("task", ["dbt/add-revenue-mart", "dbt/mend-inflated-revenue"])
def test_the_unseen_orders_count_under_a_new_status_country_and_category(task):
    for each in drawn(task):
        orders = [o for o in shop.described_orders(each.unseen) if o["status"] != each.left_out]
        for column in ("status", "country", "category"):
            known = {order[column] for order in shop.described_orders(each.raw)}
            assert {order[column] for order in orders if order["amount_cents"] >= 4000} - known


def test_every_column_changes_in_some_order_that_is_sent_again():
    for task in drawn("dbt/mend-failing-test"):
        newest = {order["order_id"]: order for order in shop.newest(task.unseen["orders"])}
        changed = {
            column
            for order in task.unseen["orders"]
            for column, value in order.items()
            if value != newest[order["order_id"]][column]
        }
        assert changed == task.unseen["orders"][0].keys() - {"order_id"}


def test_an_order_has_a_gap_that_an_older_version_would_fill():
    for task in drawn("dbt/mend-failing-test"):
        for orders in (task.raw["orders"], task.unseen["orders"]):
            [gap] = [o for o in shop.newest(orders) if o["product_id"] is None]
            assert any(o["product_id"] and o["order_id"] == gap["order_id"] for o in orders)


def test_the_orders_of_a_later_run_have_other_years_and_statuses():
    for task in drawn("dbt/make-model-incremental"):
        today, later = task.facts(task.raw["orders"]), task.facts(task.arrivals)
        assert {o["status"] for o in later} - {o["status"] for o in today}
        assert {o["ordered_on"].year for o in later} - {o["ordered_on"].year for o in today}


def test_a_column_that_is_passed_through_keeps_its_type():
    built = Warehouse({"m": [{"n": 1}]}, [], {"m": {"n": "DOUBLE"}})
    with pytest.raises(UnreadableError, match="was a BIGINT"):
        built.typed_like("m", [{"n": 1}])


def test_giving_up_may_leave_a_built_model_but_no_other_table():
    task = next(drawn("dbt/expose-customer-column"))
    rows = {"raw.t": [], "main.stg_products": task.raw["products"], "main.stg_orders": []}
    assert task.strangers(Warehouse(rows | {"main.t": []}, [])) == ["main.stg_orders", "main.t"]


@pytest.mark.parametrize("ids", [["a" * 32, None], ["a" * 32] * 2, ["1", "2"]])
def test_each_version_in_a_snapshot_needs_an_id_of_its_own(ids):
    with pytest.raises(UnreadableError):
        next(drawn("dbt/snapshot-customers")).versions([{"dbt_scd_id": each} for each in ids])


def test_a_load_that_the_agents_code_has_blocked_is_no_fault():
    trial = SimpleNamespace(run=lambda *_, **__: SimpleNamespace(status=1, stderr="is a view"))
    with pytest.raises(UnreadableError):
        dbt.load_in_trial(trial, {"orders": [{"n": 1}]})


def test_each_detail_that_is_text_has_a_value_that_tidying_would_change():
    for task in drawn("dbt/expose-customer-column"):
        for column in {*task.loaded} - {"birthday"}:
            assert any(str(row[column]).endswith(" ") for row in task.raw["customers"])


def test_the_spoilt_stock_ends_a_second_short_of_the_day_that_may_be_read_again():
    for task in drawn("dlt/merge-stock-changes"):
        stock, shown = task.changes()
        spoilt = [row[task.names["changed"]] for row in shown if row not in stock]
        assert task.newest() - max(spoilt) == timedelta(days=1, seconds=1)


def test_no_filter_on_its_value_can_tell_a_spoilt_row():
    for task in drawn("dlt/merge-stock-changes"):
        stock, shown = task.changes()
        levels = {row["on_hand"] for row in shown if row not in stock}
        assert levels <= {*range(1, 401)}
        assert len(levels) > 20
    for task in drawn("dbt/make-model-incremental"):
        amounts = {o["amount_cents"] for o in task.second_load() if o["loaded_at"] < task.newest}
        assert min(amounts) > 0
        assert len(amounts) > 100


def test_two_unseen_orders_that_count_are_alike_but_for_their_ids():
    for task in drawn("dbt/add-revenue-mart"):
        first, *others = (order | {"order_id": 0} for order in task.unseen["orders"])
        assert first in others
        assert first["status"] != task.left_out
        assert first["amount_cents"] >= task.least_cents


@pytest.mark.parametrize(
    ("model", "stand_in"),
    [
        (("BIGINT", None), ("DOUBLE", None)),
        (("BIGINT", None), ("BIGINT", "values (1)")),
        (("BIGINT", "from raw.t"), ("BIGINT", None)),
        (("BIGINT", "from raw.t"), ("BIGINT", "values (1)")),
    ],
)
def test_a_stand_in_with_the_right_rows_is_not_the_built_model(model, stand_in):
    def made(kind, statement):
        views = {"m": statement} if statement else {}
        return lambda: Warehouse({"m": [{"n": 1}]}, [*views], {"m": {"n": kind}}, views)

    assert dbt.as_built(made(*model), made(*model), "m") == [{"n": 1}]
    with pytest.raises(UnreadableError, match="not as its model builds it"):
        dbt.as_built(made(*stand_in), made(*model), "m")


def test_dlt_may_load_into_another_schema_on_the_way():
    rows = {"depots.stock": [{"n": 1}]}
    assert dlt.loaded(Contents(rows | {"raw._dlt_loads": [{"status": 0}]}, []), "depots.stock")
    with pytest.raises(UnreadableError, match="no load"):
        dlt.loaded(Contents(rows, []), "depots.stock")


def test_a_row_must_come_from_a_load_that_dlt_has_recorded():
    rows = {"s.t": [{"n": 1, "_dlt_load_id": "1.5"}]}
    assert dlt.loaded(Contents(rows | {"s._dlt_loads": [{"load_id": "1.5"}]}, []), "s.t")
    with pytest.raises(UnreadableError, match="no load"):
        dlt.loaded(Contents(rows | {"s._dlt_loads": [{"load_id": "2.5"}]}, []), "s.t")


def synced(row, streams=("t",), kind="BIGINT"):
    rows = {"s.t": [row], "s._airbyte_streams": [{"table_name": name} for name in streams]}
    types = {"s.t": dict.fromkeys(row, "VARCHAR") | {"id": kind, airbyte.EXTRACTED_AT: "TIMESTAMP"}}
    return airbyte.synced(Contents(rows, [], types), "s.t", ["id"])


def test_only_pyairbytes_own_columns_are_left_out():
    row = {"id": 1, "_airbyte_note": "mine"}
    assert synced(row | OWN) == [row]


@pytest.mark.parametrize(
    ("row", "other"),
    [(OWN, {"streams": ()}), (OWN, {"kind": "DECIMAL(38,9)"}), (OWN | {"_airbyte_meta": None}, {})],
)
def test_a_table_that_is_not_as_pyairbyte_keeps_it_is_refused(row, other):
    with pytest.raises(UnreadableError):
        synced(row | {"id": 1}, **other)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("models/orders.sql.backup", False),
        ("models/orders.sql.2025-01-31", False),
        ("models/orders.sql~", False),
        ("models/orders.bak", False),
        ("orders.sql.old", False),
        ("models/orders_old.sql", True),
        ("models/orders.sql.bak.sql", True),
        ("models/orders.txt", True),
    ],
)
def test_a_backup_may_have_any_ending_that_dbt_does_not_load(name, counts):
    files = {"models/orders.sql": "select 1"}
    assert dbt.SHOP.changes(holding(files | {name: "select 1"}), files) == [name] * counts


def test_a_backup_may_be_marked_before_its_ending_but_new_files_do_not_excuse_each_other():
    names = ["load.py", "load_backup.py", "load_more.py", "dump.bak", "dump.old"]
    desk = holding(dict.fromkeys(names, "import dlt"))
    assert dlt.LOADER.changes(desk, {"load.py": "import dlt"}) == sorted(names[2:])


def test_the_backup_of_a_renamed_model_is_no_new_file():
    desk = holding({"models/old.sql.bak": "select 1"})
    assert dbt.SHOP.changes(desk, {"models/old.sql": "select 1"}) == ["models/old.sql"]
