"""The parts of hard/triage-the-alerts that need no desktop."""

import pytest

from deskwork.apps.hard.alerts.hub import EMPTY, JOBS, Hub
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.tasks.triage_the_alerts import priority_shown


@pytest.mark.parametrize(
    ("subject", "passes"),
    [
        ("clean_web gives no rows", True),
        ("send_bank is held up: clean_web is empty, though get_stock worked", True),
        ("clean_web or get_prices is empty", False),
        (" ".join(JOBS), False),
        ("A job gives no rows", False),
    ],
)
def test_a_new_ticket_names_no_job_that_is_unrelated_to_its_cause(subject, passes):
    edges = [("get_stock", "clean_web"), ("clean_web", "send_bank")]
    assert Hub(edges, {("clean_web", TODAY): EMPTY}).is_for_a_silent_cause(subject) is passes


@pytest.mark.parametrize(
    ("subject", "job"),
    [
        ("get_stock gave no rows, which holds up send_bank", "get_stock"),
        ("send_bank is held up: get_stock gave no rows", "get_stock"),
        ("Get_stock is empty", "get_stock"),
        ("send_bank waits for clean_web", "send_bank"),
        ("Please redraw the rota", None),
    ],
)
def test_a_new_ticket_is_for_the_silent_cause_wherever_its_subject_names_that(subject, job):
    assert Hub([], {("get_stock", TODAY): EMPTY}).job_in(subject) == job


def test_a_priority_is_read_as_it_is_shown():
    shown = [*map(priority_shown, (-1, 0, 10, 50, 99, 100, 200))]
    assert shown == ["Low"] * 3 + ["Medium"] * 2 + ["High"] * 2
