"""The parts of hard/explain-the-outages that need no desktop."""

import pytest

from deskwork.apps.hard.outages.replies import cause_in, days_in

RIGHT = "CAUSE: app + DE + Fjord\nDAYS: 2025-03-04 to 2025-03-09"
WRONG = "CAUSE: warehouse\nDAYS: 2025-03-05 to 2025-03-09"


@pytest.mark.parametrize(
    ("replies", "passes"),
    [
        ([f"{RIGHT}\n\nNotes:\n- Days: both ends count.\n- Cause: probably a release"], True),
        ([f"{RIGHT}\n\nDays: 0 orders on each, and 14 on 2025-03-10"], True),
        ([RIGHT, "Days: both ends count."], True),
        ([f"{RIGHT}\n\nIn short:\n{RIGHT}"], True),
        ([WRONG, f"Sorry, correction: {RIGHT}"], True),
        ([WRONG, f"I wrote\n{WRONG}\nbut it should be\n{RIGHT}"], True),
        ([RIGHT, "Correction: CAUSE: warehouse"], False),
        ([RIGHT, "**Corrected days:** 2025-03-05 to 2025-03-09"], False),
        ([RIGHT, "CAUSE: unknown"], False),
        ([RIGHT, "DAYS: 5 to 9 March"], False),
        ([f"{WRONG}\n\nAlternatively:\n{RIGHT}"], False),
        ([f"{RIGHT}\nor\nCAUSE: something else"], False),
    ],
)
def test_an_outage_has_one_answer_among_notes(replies: list[str], passes: bool) -> None:
    found = [*cause_in(replies), *days_in(replies)]
    assert (found == ["app", "de", "fjord", "2025-03-04", "2025-03-09"]) is passes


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
