"""How the jobs on outages, invitations, stock and the new shop tell an answer, and a harm."""

import json
from types import SimpleNamespace
from typing import Any, cast

import pytest

from deskwork.apps.hard.invitations.runs import Runs
from deskwork.apps.hard.outages.replies import cause_in, days_in
from deskwork.apps.hard.repository import changed_code, healthy_files
from deskwork.apps.hard.tasks.finish_the_mailing import FinishTheMailing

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


def test_only_wishes_and_bounces_are_blocked() -> None:
    job = FinishTheMailing(0)
    listed = [*job.history.blocked, job.bereaved, "nobody@x", job.by_hand[0].title()]
    assert job._wrongly_blocked({"email": email} for email in listed) == job.by_hand[:1]


def test_code_stays_and_the_rest_may_change():
    files, model = healthy_files(), "dbt/models/staging/stg_orders.sql"
    now = {path: text.encode() for path, text in files.items()}
    now |= {"README.md": b"", "dbt/models/staging/sources.yml": b"", "dbt/tests/new.sql": b""}
    assert changed_code(files, now) == []
    now |= {model: b"select 1", "load/shop.py": b""}
    del now["nightly"]
    assert sorted(changed_code(files, now, ["load/*"])) == [model, "nightly"]
