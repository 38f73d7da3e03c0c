"""The parts of hard/close-the-month that need no desktop."""

from datetime import date
from random import Random

import pytest

from deskwork.apps.hard.company import Company
from deskwork.apps.hard.revenue.shop import QuietCorrection
from deskwork.apps.hard.sources import TODAY, day_of
from deskwork.apps.hard.trading import Trade


@pytest.mark.slow
def test_the_shop_next_corrects_lines_as_old_as_the_first():
    company = Company(0)
    cause, trade = QuietCorrection(company, Random(0)), Trade(company.sources, Random(0))
    cause.happen(trade)
    cause.recur(trade)

    def ages(orders, today):
        return {today - day_of(company.sources.shop["orders"][n]["placed_at"]) for n in orders}

    assert ages(cause.later_orders, TODAY) == ages(cause.orders, date(2025, 3, 20))
