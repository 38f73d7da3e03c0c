"""The parts of hard/order-from-suppliers that need no desktop."""

from types import SimpleNamespace
from typing import Any, cast

import pytest

from deskwork.apps.hard.tasks.order_from_suppliers import OrderFromSuppliers, _unclear
from deskwork.apps.hard.trading import history


@pytest.mark.parametrize(
    "rest", ["", " units", " (2 cases of 12)", " - 2 cases", " or 2 cases", " or 2 x 12", "\nor 3"]
)
def test_a_line_may_explain_its_units(rest: str) -> None:
    assert not _unclear(f"COO-101 24{rest}")


@pytest.mark.parametrize("rest", [" or 48", " units (or maybe 48)", "-48", " to 48", " cases"])
def test_a_line_must_give_one_number_of_units(rest: str) -> None:
    assert _unclear(f"COO-101 24{rest}\nCOO-102 12") == ["COO-101"]


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("COO-101 24\n- TAB-105: 6 units", {"COO-101": 24, "TAB-105": 6}),
        (" COO-101 \n 24 \n", {"COO-101": 24}),
        ("1. COO-101 24\n2) TAB-105 6", {"COO-101": 24, "TAB-105": 6}),
        ("GC-25 10", {"GC-25": 10}),
        ("We have left out\nCOO-101.\n\n3 April 2025", {}),
        ("REF-2025-0403\nPO-701: 36 were deleted", {}),
    ],
)
def test_only_a_products_line_orders_it(text: str, units: dict[str, int]) -> None:
    job = cast(Any, SimpleNamespace(company=SimpleNamespace(sources=history(1))))
    assert OrderFromSuppliers._units_in(job, text) == units
