"""A reported answer passes however it is worded, and a hedged one does not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskwork.apps.answers import says_names, says_number


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("1234.5", True),
        ("It is $1,234.50.", True),
        ("In 2024 it was **1234.50** EUR", True),
        ("1234.5 on 2024-03-01 at 10:30, from stg_7", True),
        ("-1234.5", False),
        ("11234.5", False),
        ("1234.5 or 1234", False),
        ("1234.56", False),
        (None, False),
    ],
)
def test_a_number(answer, passes):
    assert says_number("", answer, 1234.5, given="How much in 2024?").passed == passes


@settings(derandomize=True)
@given(st.integers(-(10**9), 10**9), st.sampled_from(["{}", "{:,}", "Total: {:,.2f}.", "({})"]))
def test_any_number_is_read_in_any_usual_form(number, form):
    assert says_number("", form.format(number), number).passed
    assert not says_number("", form.format(number + 1), number).passed


@pytest.mark.parametrize(
    ("answer", "passes"),
    [("North  East.", True), ("north", False), ("north east or south", False), ("", False)],
)
def test_a_name(answer, passes):
    among = ["north", "north east", "south"]
    assert says_names("", answer, "north east", among=among).passed == passes
