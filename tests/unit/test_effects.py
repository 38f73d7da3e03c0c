import pytest

from deskwork.screen.effects import on_content


@pytest.mark.parametrize(
    ("typed", "held", "said"),
    [
        ("5550100123", "+1 (555) 010-0123", "shows it as"),
        ("1234.5", "$1,234.50", "shows it as"),
        ("ab12", "AB12", "shows it as"),
        ("12.5", "125", "now holds"),
        ("-5", "5", "now holds"),
        ("12345", "123", "now holds"),
        ("23", "123", "now holds"),
    ],
)
def test_formatting_is_told_from_a_change(typed, held, said):
    assert said in on_content(held, typed) and held in on_content(held, typed)
    assert held not in on_content(held, typed, is_secret=True)
    assert on_content(typed, typed) == ""
