"""The parts of hard/rebuild-the-dashboard that need no desktop."""

import pytest

from deskwork.apps.hard.tasks.rebuild_the_dashboard import _is_in_tabs, _overrides, _titles
from deskwork.apps.superset import value_filter
from deskwork.apps.superset.contents import Item
from deskwork.apps.superset.dashboards import layout_of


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


@pytest.mark.parametrize(
    ("title", "default", "titles", "found"),
    [
        ("Sales ", [], {"Orders": "Sales"}, []),
        (None, ["DE"], {}, ["the filter Country"]),
    ],
)
def test_a_dashboard_may_rename_a_chart_but_not_narrow_it(title, default, titles, found):
    layout = layout_of([[1]])
    layout["CHART-1"]["meta"]["sliceNameOverride"] = title
    details = {"layout": layout, "charts": {"Orders": 1}, "controls": [], "css": ""}
    details["filters"] = [value_filter("Country", 1, "country", default)]
    dashboard = Item("dashboard", 1, "Trading review", details)
    assert (_titles(dashboard), _overrides(dashboard)) == (titles, found)
