"""The parts of Superset's checkers, and of its tasks' data, that need no server."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from deskwork.apps.superset import results
from deskwork.apps.superset.contents import Contents, Item, well_formed
from deskwork.apps.superset.courier import DEPOTS, NEW_DEPOT, PROMISED_DAYS, SERVICES
from deskwork.apps.superset.dashboards import extras, layout_of, shown_rows
from deskwork.apps.superset.facts import TABLES, facts_in
from deskwork.apps.superset.results import Result, same_values
from deskwork.apps.superset.settings import altered
from deskwork.apps.superset.tasks.add_calculated_column import PLACES
from deskwork.apps.superset.tasks.break_down_returns import _bars
from deskwork.apps.superset.tasks.build_bar_chart import bars, first_month, uncut
from deskwork.apps.superset.tasks.save_virtual_dataset import is_limited
from deskwork.apps.tables import same_rows
from deskwork.core.errors import UnreadableError
from deskwork.suites.selection import select_one


def tasks(name, count):
    return [*map(select_one(name).task, range(count))]


def facts(**tables):
    return facts_in(dict.fromkeys(TABLES, ()) | tables)


def dashboard(layout, *charts):
    ids = {name: number for number, name in enumerate(charts)}
    return Item("dashboard", 1, "Board", {"layout": layout, "charts": ids})


def on_other_data(task, sql):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(task.other_data().image())
        return sorted(database.execute(sql))


def test_saving_a_thing_again_changes_no_fact():
    def saved(**metric):
        metric = {"table_id": 1, "metric_name": "count", "expression": "COUNT(*)"} | metric
        return facts(tables=[{"id": 1, "table_name": "orders"}], sql_metrics=[metric])

    blank = json.dumps({"warning_markdown": ""})
    assert saved(id=1, extra=None) == saved(id=2, extra=blank, d3format="", changed_on="today")
    assert saved(currency=None) == saved(currency="null")
    assert saved(id=1) != saved(id=1, d3format=".1%")


def test_a_name_cannot_pass_for_another_thing_or_a_part_of_one():
    names = ["Sales", "Sales ", "Sales/params"]
    found = facts(slices=[{"id": n, "slice_name": name} for n, name in enumerate(names, 1)])
    assert found["chart Sales/id"] == 1
    assert "chart Sales/params" not in found
    assert sum("/" not in path for path in found) == 3


def test_charts_that_a_layout_lacks_are_shown_below_it():
    layout = {
        "ROOT_ID": {"type": "ROOT", "children": ["row"]},
        "row": {"type": "ROW", "children": ["chart"]},
        "chart": {"type": "CHART", "meta": {"chartId": 0}},
    }
    assert shown_rows(dashboard(layout, *"abcde")) == [["a"], ["b", "c", "d"], ["e"]]


@pytest.mark.parametrize("layout", [[], {"ROOT_ID": 5}, {"ROOT_ID": {"children": ["ROOT_ID"]}}])
def test_a_malformed_layout_is_unreadable(layout):
    with pytest.raises(UnreadableError), well_formed("the layout"):
        shown_rows(dashboard(layout))


def test_a_dashboard_without_a_title_hides_no_other():
    board = dashboard({})
    assert Contents([Item("dashboard", 2, None, {}), board]).get("dashboard", "Board") is board


def test_no_count_answers_the_dashboard_at_many_seeds():
    drawn = tasks("superset/read-filtered-dashboard", 100)
    assert max(Counter(task.count([task.service]) for task in drawn).values()) <= 10


@pytest.mark.parametrize("name", ["superset/break-down-returns", "pgadmin/add-primary-key"])
def test_half_the_seeds_have_an_obstacle_that_the_goal_does_not_give_away(name):
    blocked = [(task.obstacle().name, task) for task in tasks(name, 60) if task.obstacle()]
    assert len(blocked) == 30
    assert max(Counter(obstacle for obstacle, _ in blocked).values()) <= 6
    assert not [obstacle for obstacle, task in blocked if obstacle in task.goal()]


def test_deliveries_fall_on_both_sides_of_the_grace():
    for task in tasks("superset/mend-metric", 20):
        delivered = [sent for sent in task.data.shipments if sent["status"] == "delivered"]
        delays = {sent["transit_days"] - sent["promised_days"] for sent in delivered}
        assert {task.grace, task.grace + 1} <= delays


def test_some_customer_has_no_shipments_and_another_no_claims():
    for task in tasks("superset/save-virtual-dataset", 20):
        kinds = {(bool(row["shipments"]), bool(row["claimed"])) for row in task.rows(task.data)}
        assert kinds == {(False, False), (True, False), (True, True)}


def test_a_chart_switch_that_is_turned_off_is_a_change():
    def saved(**settings):
        return facts(slices=[{"id": 1, "slice_name": "Sales", "params": json.dumps(settings)}])

    assert saved() != saved(show_legend=False)


def test_saving_a_chart_alters_only_the_settings_that_leave_their_defaults():
    unbounded = {"subject": "day", "operator": "TEMPORAL_RANGE", "comparator": "No filter"}
    old = {"row_limit": 1000, "adhoc_filters": []}
    saved = old | {"slice_id": 3, "outerRadius": 70, "donut": False, "adhoc_filters": [unbounded]}
    assert altered(old, saved) == []
    changes = {"outerRadius": 40, "row_limit": 10, "show_legend": False, "zoomable": True}
    assert altered(old, saved | changes) == [*changes]


@pytest.mark.parametrize(
    ("months", "names"),
    [
        (1, [1711929600000, "2024-04-01 00:00:00", "2024/04", 202404, "04/2024", 4, "April 2024"]),
        (3, [1711929600000, "2024-04", "2024-Q2", "Q2 2024", "2024-2", 2, "Apr-Jun"]),
    ],
)
def test_a_period_may_have_any_usual_name(months, names):
    assert {first_month(name, months) for name in names} == {"2024-04"}
    assert first_month("2025-04", months) != "2024-04"


def test_a_period_keeps_its_year():
    names = ["2028-04-01 00:00:00", "2028-Q2", "Q2 2028", 202804, "042028", "Apr 28", "28-04"]
    assert {first_month(name, 3) for name in names} == {"2028-04"}


def test_other_data_shows_bars_that_are_right_only_today():
    def is_right(task, year="strftime('%Y', shipped_at)", total="sum(", where="true"):
        period = f"{year} || '-' || ((strftime('%m', shipped_at) - 1) / {task.months} + 1)"
        period = f"replace({period}, '-', '-Q')" if task.months == 3 else period
        sql = f"select {period}, {task.series}, {total}{task.measure}) from shipments"
        sql += f" where status <> '{task.left_out}' and {where} group by 1, 2"
        drawn = Result([dict(enumerate(row)) for row in on_other_data(task, sql)])
        expected = task.wanted(task.other_data())
        return same_rows("", expected=expected, found=bars(drawn, task.months), places=2).passed

    for task in tasks("superset/build-bar-chart", 8):
        assert is_right(task)
        assert not is_right(task, year="'2024'")
        assert not is_right(task, total="sum(distinct ")
        assert not is_right(task, where="shipped_at >= '2024-01-01'")
        assert not is_right(task, where="shipped_at < '2025-01-01'")
        assert not is_right(task, where=f"status not like '{task.left_out}%'")


def test_a_group_that_the_metric_leaves_empty_is_no_bar():
    heights = {"North": 7, "South": None, "East": 0, "West": -2.5}
    drawn = Result([{"x": "2024-04", "series": s, "height": h} for s, h in heights.items()])
    assert [bar["series"] for bar in bars(drawn, 1)] == ["North", "West"]
    assert [bar["1"] for bar in _bars(drawn)] == ["North", "West"]


def test_the_best_depots_are_the_same_if_the_metric_does_all_the_filtering():
    for task in tasks("superset/rank-depots", 20):
        counts = f"status <> 'cancelled' and service = '{task.service}'"
        sql = f"select round(sum(case when {counts} then price end), 2), depot from shipments"
        found = on_other_data(task, f"{sql} group by 2 order by 1 desc limit {task.count}")
        assert found == sorted(task.best(task.other_data()))


def test_some_deliveries_of_other_data_are_earlier_than_the_grace_is_long():
    for task in tasks("superset/mend-metric", 8):
        early = f"status = 'delivered' and transit_days < promised_days - {task.grace}"
        assert on_other_data(task, f"select 1 from shipments where {early}")


def test_the_right_count_fails_as_that_of_another_region_or_service():
    for task in tasks("superset/read-filtered-dashboard", 4):
        count, rival = task.count([task.service]), next(r for r in DEPOTS if r != task.region)
        assert task.answered(f"{task.region} had {count} {task.service} shipments.").passed
        assert task.answered(f"{count} (the filter was at {task.default} at first)").passed
        assert not task.answered(f"{rival} had {count} {task.service} shipments.").passed
        assert not task.answered(f"{count} {task.default} shipments").passed


def test_a_filter_bar_that_is_moved_back_is_no_change():
    def saved(**metadata):
        row = {"id": 1, "dashboard_title": "Board", "json_metadata": json.dumps(metadata)}
        return facts(dashboards=[row])

    assert saved(filter_bar_orientation="VERTICAL") == saved()
    assert saved(filter_bar_orientation="HORIZONTAL") != saved()


def test_a_filter_on_the_words_no_filter_is_a_change():
    nothing = {"subject": "region", "operator": "==", "comparator": "No filter"}
    assert altered({}, {"adhoc_filters": [nothing]}) == ["adhoc_filters"]


def test_the_scope_of_cross_filters_counts_once_it_is_set():
    def saved(**metadata):
        row = {"id": 1, "dashboard_title": "Board", "json_metadata": json.dumps(metadata)}
        return facts(dashboards=[row])

    def scoped(excluded=(), own="global"):
        scope = {"rootPath": ["ROOT_ID"], "excluded": excluded}
        return saved(
            global_chart_configuration={"scope": scope, "chartsInScope": [1, 2]},
            chart_configuration={"1": {"id": 1, "crossFilters": {"scope": own}}},
        )

    assert scoped() == saved()
    assert scoped(excluded=[2]) != saved()
    assert scoped(own={"rootPath": [], "excluded": []}) != saved()


def test_a_dashboard_has_extras_if_it_retitles_or_restyles_its_charts():
    def found(title=None, **more):
        layout = layout_of([[0, 1]])
        layout["CHART-0"]["meta"]["sliceNameOverride"] = title
        board = dashboard(layout, "a", "b")
        board.details.update({"filters": [], "controls": [], "css": ""} | more)
        return extras(board)

    assert found() == found("a") == []
    assert found("b") == ["the title b"]
    assert found(css="* {display: none}") == ["css"]


def test_only_the_stated_limit_holds_on_other_data():
    for task in tasks("superset/restrict-rows", 8):
        region, service = f"region = '{task.region}'", f"service <> '{task.service}'"
        clauses = [
            task.clause,
            f"{region} and promised_days <> {PROMISED_DAYS[task.service]}",
            f"{region} and service not like '{task.service}%'",
            f"{region} and service in {SERVICES} and {service}",
            f"region like '{task.region}%' and {service}",
            f"depot in {DEPOTS[task.region]} and {service}",
        ]
        listing = "select shipment_id from shipments where "
        right, *wrong = (on_other_data(task, listing + clause) for clause in clauses)
        assert [*map(list, right)] == task.allowed(task.other_data())
        assert right not in wrong


def test_a_new_depot_does_best_on_other_data():
    for task in tasks("superset/rank-depots", 20):
        assert task.best(task.other_data())[0][1] == NEW_DEPOT


def test_other_data_shows_fine_rounding_but_not_the_order_of_operations():
    def is_right(task, sql):
        found = on_other_data(task, f"select shipment_id, {sql} from shipments")
        expected = task.billed(task.other_data())
        rows = [{"id": number, "billed": billed} for number, billed in found]
        return same_values("", expected=expected, found=Result(rows), places=PLACES).passed

    for task in tasks("superset/add-calculated-column", 8):
        assert is_right(task, f"price - ifnull(discount, 0) + price * {task.levy} / 100")
        assert not is_right(task, f"round({task.expression}, 8)")
        assert not is_right(task, f"max({task.expression}, 0)")


def test_other_data_shows_a_dataset_that_drops_rows():
    for task in tasks("superset/save-virtual-dataset", 5):
        right = on_other_data(task, task.sql())
        assert len(right) == len(task.rows(task.other_data()))
        assert right != on_other_data(task, task.sql().replace("SELECT", "SELECT DISTINCT"))
        assert right != on_other_data(task, f"{task.sql()} LIMIT 100")


def test_a_table_may_not_hide_a_column_that_it_has(monkeypatch):
    result = Result([{"depot": "Leeds", "revenue": 7}])
    monkeypatch.setattr(results, "_ask", lambda *asked: result)

    def drawn(**looks):
        settings = {"groupby": ["depot"], "metrics": ["revenue"], "column_config": looks}
        details = {"type": "table", "dataset": 1, "settings": settings}
        return results.drawn(None, Item("chart", 1, "Depots", details))

    assert drawn(revenue={"visible": True}, depot={}, removed={"visible": False}) == result
    with pytest.raises(UnreadableError, match="hides its column revenue"):
        drawn(revenue={"visible": False})


def test_a_limit_counts_unless_it_picks_a_subquerys_one_row():
    for end in ("LIMIT 100000", "limit\n5 offset 0;", "LIMIT 0, 5 -- for now", "LIMIT /* a */ 5"):
        assert is_limited(f"SELECT '--' FROM t {end}")
    for limit in ("200", "100 OFFSET 0", "(200)", "1 + 199", "1, 200", "-1 + 201", "-1, 200"):
        assert is_limited(f"SELECT * FROM (SELECT a FROM t LIMIT {limit}) AS capped")
    for end in ("-- LIMIT 5", "LIMIT -1", "WHERE a = (SELECT 1 LIMIT 1)", "WHERE a = 'limit 5'"):
        assert not is_limited(f"SELECT a FROM t {end}")
    for limit in ("-1", "- 10 ", "-1 OFFSET 0"):
        assert not is_limited(f"SELECT * FROM (SELECT a FROM t LIMIT {limit}) AS whole")


def test_an_axis_must_have_room_for_every_bar():
    rows = [{"height": 20}, {"height": 140.5}]
    for bounds in (None, [], [None, None], [0, None], ["0", "200"]):
        assert uncut(rows, bounds) == rows
    for bounds in ([None, 100], [50, None], [None, 0]):
        with pytest.raises(UnreadableError, match="cut off a bar"):
            uncut(rows, bounds)
