"""The parts of hard/audit-the-carrier that need no desktop."""

from decimal import Decimal

import pytest

from deskwork.apps.hard.carrier.invoices import Line
from deskwork.apps.hard.tasks.audit_the_carrier import _is_near


@pytest.mark.parametrize(
    ("over", "entered", "passes"),
    [(9, None, True), (9, "0.09", False), (9, "0.10", True), (10, "0.10", True), (11, None, False)],
)
def test_no_dispute_is_under_ten_cents(over, entered, passes):
    line = Line(None, None, 1, billed=500 + over, allowed=500)
    assert _is_near(line, entered and Decimal(entered)) is passes
