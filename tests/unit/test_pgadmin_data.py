"""The data on which pgAdmin's checkers run the agent's SQL again."""

from deskwork.suites.selection import select_one


def test_other_orders_have_new_ids_every_month_and_a_status_like_the_one_left_out():
    for task in map(select_one("pgadmin/materialize-monthly-revenue").task, range(8)):
        other = task.other_tables()
        for table, key in ("orders", "order_id"), ("customers", "customer_id"):
            old, new = ({row[key] for row in tables[table]} for tables in (task.tables, other))
            assert len(new) == len(other[table])
            assert min(new) < min(old) < max(old) < max(new)
        assert len({row["month"].month for row in task.revenue(other)}) == 12
        assert f"{task.left_out} in part" in {row["status"] for row in other["orders"]}
