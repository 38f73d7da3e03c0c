"""Which values a sheet's filter lets through."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskwork.apps.calc.filters import Filter


def lets_by(value, *conditions, needs_all=False):
    return Filter(cells="A1:A9", column=1, conditions=conditions, needs_all=needs_all).lets_by(
        value
    )


@pytest.mark.parametrize(
    ("value", "condition", "expected"),
    [
        (46, ("greaterThan", "45"), True),
        (45, ("greaterThan", "45"), False),
        (100, ("greaterThan", "45"), True),
        (45, ("equal", "45.0"), True),
        ("Open", ("equal", "open"), True),
        ("Open", ("equal", "Op*"), True),
        ("Open", ("equal", "[O]pen"), False),
        ("Open", ("notEqual", "Paid"), True),
        (None, ("lessThan", "45"), False),
    ],
)
def test_one_condition(value, condition, expected):
    assert lets_by(value, condition) == expected


def test_a_filter_with_no_known_condition_lets_nothing_by():
    assert not lets_by(1)
    assert not lets_by(1, needs_all=True)


@settings(derandomize=True, deadline=None)
@given(*[st.integers(-99, 99)] * 3)
def test_two_conditions_are_joined_by_and_or_by_or(value, low, high):
    both = ("greaterThanOrEqual", str(low)), ("lessThan", str(high))
    assert lets_by(value, *both, needs_all=True) == (low <= value < high)
    assert lets_by(value, *both) == (low <= value or value < high)
