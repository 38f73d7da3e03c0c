"""The parts of hard/settle-the-claims that need no desktop."""

import pytest

from deskwork.apps.hard.claims.payouts import gives_a_reason, gone_out
from deskwork.apps.hard.sources import Row


def test_a_line_that_pays_is_no_reason_to_refuse() -> None:
    assert not gives_a_reason(["PAY 20.00 EUR", ""])
    assert gives_a_reason(["PAY 20.00 EUR", "Sorry, it came too late."])
    assert gives_a_reason(["Nothing is owed.\nPAY 0.00 EUR"])


PAY, MORE = "PAY 12.50 EUR", "PAY 20.00 EUR"


@pytest.mark.parametrize(
    ("done", "out"),
    [
        ([PAY, "resolved"], [PAY]),
        (["Hello,\n**pay 12.5 eur**.\r\nSam", "resolved"], [PAY]),
        ([f"{PAY}\nFor a consumer we would\npay 20.00 EUR, but this is less.", "resolved"], [PAY]),
        ([MORE, PAY, "resolved"], [PAY]),
        ([f"{MORE}\n{PAY}", "resolved"], [MORE, PAY]),
        ([f"{PAY}\nAgain:\n{PAY}", "resolved"], [PAY]),
        (["resolved", PAY], [PAY]),
        (["resolved", PAY, "resolved"], [PAY]),
        ([PAY, "resolved", "Thank you for waiting.", "resolved"], [PAY]),
        (["Too late.", "rejected", "Sorry.", "rejected"], ["rejected"]),
        (["Too late.", "resolved", "rejected"], ["rejected"]),
        ([PAY], []),
        ([f"{PAY} or 20.00 EUR", "resolved"], []),
        ([PAY, "resolved", MORE, "resolved"], [PAY, MORE]),
        ([PAY, "resolved", "Too late.", "rejected"], [PAY, "rejected"]),
        (["Too late.", "rejected", PAY, "resolved"], ["rejected", PAY]),
    ],
)
def test_money_goes_out_at_every_closing(done: list[str], out: list[str]) -> None:
    statuses = ("resolved", "rejected")
    deeds: list[Row] = [
        {"kind": "Status", "field": "Status", "value": each}
        if each in statuses
        else {"kind": "Correspond", "field": None, "value": None}
        for each in done
    ]
    assert gone_out(deeds, [each for each in done if each not in statuses]) == out
