"""How the jobs on the carrier, the outages, the forecast and the dashboard read the work."""

from decimal import Decimal
from random import Random

import pytest

from deskwork.apps.calc.workbook import Workbook
from deskwork.apps.hard.carrier.invoices import Line
from deskwork.apps.hard.forecast.model import MONTHS, Inputs
from deskwork.apps.hard.outages.replies import cause_in, days_in
from deskwork.apps.hard.tasks.audit_the_carrier import _is_near
from deskwork.apps.hard.tasks.mend_the_forecast import MendTheForecast
from deskwork.apps.hard.tasks.rebuild_the_dashboard import _overrides
from deskwork.apps.superset import value_filter
from deskwork.apps.superset.contents import Item
from deskwork.apps.superset.dashboards import layout_of


@pytest.mark.parametrize(
    ("replies", "passes"),
    [
        (["CAUSE: app + DE + postbox"], True),
        (["**Cause**: DE, app and postbox.example."], True),
        (["CAUSE: app - DE - postbox"], True),
        (["CAUSE: (app + DE + postbox)"], True),
        (["CAUSE: app + DE (Germany) + postbox (none in raw or in the shop)"], True),
        (["CAUSE: app + DE + postbox - the shop lacks them too"], True),
        (["CAUSE: app + DE", "Sorry.\nCAUSE: app + DE + postbox", "Thanks."], True),
        (["CAUSE: app + DE + postbox (or Coffee)"], False),
        (["CAUSE: app + DE + postbox; maybe also Coffee"], False),
        (["CAUSE: app + DE + postbox + Coffee"], False),
        (["CAUSE: app + DE or postbox"], False),
        (["CAUSE: web + NL\nor\nCAUSE: app + DE + postbox"], False),
        (["CAUSE: app + DE + postbox", "CAUSE: warehouse"], False),
    ],
)
def test_a_cause_may_have_a_remark_but_no_rival(replies, passes):
    assert (cause_in(replies) == ["app", "de", "postbox"]) is passes


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("2025-03-04 - 2025-03-09", True),
        ("2025-03-04 to 2025-03-09 (orders are back on 2025-03-10)", True),
        ("six (2025-03-04 to 2025-03-09)", True),
        ("2025-03-04 to 2025-03-09 (or 2025-03-10)", False),
        ("2025-03-04 to 2025-03-10", False),
    ],
)
def test_so_may_the_days(line, passes):
    assert (days_in([f"DAYS: {line}"]) == ["2025-03-04", "2025-03-09"]) is passes


@pytest.mark.parametrize(
    ("over", "entered", "passes"),
    [(9, None, True), (9, "0.09", False), (9, "0.10", True), (10, "0.10", True), (11, None, False)],
)
def test_no_dispute_is_under_ten_cents(over, entered, passes):
    line = Line(None, None, 1, billed=500 + over, allowed=500)
    assert _is_near(line, entered and Decimal(entered)) is passes


def test_the_forecast_may_gain_sheets_and_notes_but_keeps_its_own():
    job = object.__new__(MendTheForecast)
    job.inputs, job.fixed = Inputs.draw(Random(0)), {("ads", MONTHS[-1]): 20_000.0}
    sheets = job._sheets(job.inputs, {}, job.fixed)
    cells = sheets["Plan"].cells
    cells[-1][-1] += " Kept. Sam"
    assert job._displaced(Workbook(sheets={"Changes": sheets["Teams"], **sheets})) == []
    cells[-1][-1], cells[0][1:3] = None, cells[0][2:0:-1]
    backwards = Workbook(sheets=dict(reversed(sheets.items())))
    assert job._displaced(backwards) == ["the sheets", "the columns", "the note"]


@pytest.mark.parametrize(
    ("title", "default", "found"),
    [
        ("Orders", [], []),
        ("Sales", [], ["the title Sales"]),
        (None, ["DE"], ["the filter Country"]),
    ],
)
def test_a_dashboard_may_not_rename_or_narrow_a_chart(title, default, found):
    layout = layout_of([[1]])
    layout["CHART-1"]["meta"]["sliceNameOverride"] = title
    details = {"layout": layout, "charts": {"Orders": 1}, "controls": [], "css": ""}
    details["filters"] = [value_filter("Country", 1, "country", default)]
    assert _overrides(Item("dashboard", 1, "Trading review", details)) == found
