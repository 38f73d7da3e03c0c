"""The parts of hard/finish-the-mailing that need no desktop."""

import json
from datetime import timedelta
from types import SimpleNamespace
from typing import Any, cast

import pytest

from deskwork.apps import mail
from deskwork.apps.hard.invitations.runs import Runs
from deskwork.apps.hard.sources import TODAY, at
from deskwork.apps.hard.tasks.finish_the_mailing import FinishTheMailing, _invited


def test_what_is_put_off_waits_for_the_next_run() -> None:
    fates = [
        ["broken", "a@x", "deferred"],
        ["busy", "a@x", "sent"],
        ["busy", "b@x", "deferred"],
        ["busy", "b@x", "sent"],
    ]
    copy = SimpleNamespace(
        failure="", run=lambda _: SimpleNamespace(stdout=json.dumps(fates)), rows=lambda _: []
    )
    assert Runs(cast(Any, copy), [], []).pressed() == ["b@x"]


@pytest.mark.slow
def test_only_wishes_and_bounces_are_blocked() -> None:
    job = FinishTheMailing(0)
    listed = [*job.history.blocked, job.bereaved, "nobody@x", job.by_hand[0].title()]
    assert job._wrongly_blocked({"email": email} for email in listed) == job.by_hand[:1]


@pytest.mark.parametrize(
    ("to", "subject", "counts"),
    [
        (["ada@inbox.example"], "How was order 501?", True),
        (["ada@inbox.example", "elin@harbour.example"], "How was order 502?", True),
        (["ada@inbox.example"], "How was order 503?", False),
        (["ada@inbox.example"], "How was order None?", False),
        (["ada@inbox.example", "ben@inbox.example"], "How was order 501?", False),
    ],
)
def test_an_invitation_names_a_due_order(to: list[str], subject: str, counts: bool) -> None:
    orders = [
        {"email": "ada@inbox.example", "order_id": order, "shipped_on": TODAY - timedelta(days)}
        for order, days in ((501, 7), (502, 14), (503, 15))
    ]
    message = mail.Message("reviews@harbour.example", to, subject, "", at(TODAY))
    assert bool(_invited([message], orders)) == counts


def test_a_bounce_must_be_blocked_for_good() -> None:
    fates = [["busy", "a@x", "bounced"], ["busy", "b@x", "bounced"]]
    copy = SimpleNamespace(
        failure="",
        run=lambda command: SimpleNamespace(stdout=json.dumps(fates)),
        rows=lambda query: [{"email": "a@x"}, {"email": "c@x"}],
    )
    assert Runs(cast(Any, copy), [], []).not_blocked(["c@x", "d@x"]) == ["b@x", "d@x"]


@pytest.mark.parametrize(("run", "left"), [("busy", []), ("doubled", ["all that came after a@x"])])
def test_a_run_goes_on_after_a_recipient_who_is_put_off(run: str, left: list[str]) -> None:
    fates = [["busy", "a@x", "deferred"], [run, "b@x", "sent"]]
    copy = SimpleNamespace(
        failure="", run=lambda _: SimpleNamespace(stdout=json.dumps(fates)), rows=lambda _: []
    )
    assert Runs(cast(Any, copy), [], []).left_over() == left
