"""The parts of hard/replace-the-points that need no desktop."""

from datetime import timedelta

import pytest

from deskwork.apps.hard.points.scheme import TAKEN_OVER
from deskwork.apps.hard.tasks.replace_the_points import ReplaceThePoints


@pytest.mark.slow
def test_both_segments_reach_the_new_ceiling_and_one_order_in_its_first_hour() -> None:
    job = ReplaceThePoints(1)
    capped = [order for order, award in job.coming[1].items() if award[0] == job.scheme.new_cap]
    assert {order.customer["segment"] for order in capped} == {"business", "consumer"}
    assert TAKEN_OVER - timedelta(1) in {order.row["placed_at"].date() for order in capped}
