"""Work that is nearly right, in the jobs on points, feeds, suppliers and the dashboard."""

from datetime import timedelta

import pytest

from deskwork.apps.hard.points.scheme import TAKEN_OVER
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.tasks.guard_the_feeds import GuardTheFeeds
from deskwork.apps.hard.tasks.order_from_suppliers import _unclear
from deskwork.apps.hard.tasks.rebuild_the_dashboard import _is_in_tabs
from deskwork.apps.hard.tasks.replace_the_points import ReplaceThePoints
from deskwork.apps.superset.contents import Item
from deskwork.apps.superset.dashboards import layout_of


@pytest.mark.parametrize(
    "rest", ["", " units", " (2 cases of 12)", " - 2 cases", " or 2 cases", " or 2 x 12", "\nor 3"]
)
def test_a_line_may_explain_its_units(rest: str) -> None:
    assert not _unclear(f"COO-101 24{rest}")


@pytest.mark.parametrize("rest", [" or 48", " units (or maybe 48)", "-48", " to 48", " cases"])
def test_a_line_must_give_one_number_of_units(rest: str) -> None:
    assert _unclear(f"COO-101 24{rest}\nCOO-102 12") == ["COO-101"]


@pytest.mark.parametrize(
    ("tabs", "is_split"), [([["ROW-0", "ROW-1"], []], False), ([["ROW-0"], ["ROW-1"]], True)]
)
def test_the_charts_must_be_in_sight_together(tabs: list[list[str]], is_split: bool) -> None:
    layout = layout_of([[1], [2]])
    dashboard = Item("dashboard", 1, "Review", {"layout": layout, "charts": {"A": 1, "B": 2}})
    assert not _is_in_tabs(dashboard)
    named = {f"TAB-{n}": {"type": "TAB", "children": rows} for n, rows in enumerate(tabs)}
    layout |= named | {"TABS": {"type": "TABS", "children": [*named]}}
    layout["ROOT_ID"]["children"] = ["TABS"]
    assert _is_in_tabs(dashboard) == is_split


def test_one_bad_file_shows_only_in_the_amount_of_a_charge() -> None:
    later, tried = GuardTheFeeds(1).unseen
    [batch] = [each for each in tried if each.what == "a charge for too little"]
    pairs = zip(later.files[f"payments/{TODAY}.csv"], batch.rows, strict=True)
    [(sound, bad)] = [(a, b) for a, b in pairs if a != b]
    assert {column for column in sound if sound[column] != bad[column]} == {"amount", "fee"}
    assert bad["fee"] == bad["amount"] * 14 // 1000


def test_both_segments_reach_the_new_ceiling_and_one_order_in_its_first_hour() -> None:
    job = ReplaceThePoints(1)
    capped = [order for order, award in job.coming[1].items() if award[0] == job.scheme.new_cap]
    assert {order.customer["segment"] for order in capped} == {"business", "consumer"}
    assert TAKEN_OVER - timedelta(1) in {order.row["placed_at"].date() for order in capped}
