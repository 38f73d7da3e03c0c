"""The verdicts on alerts, logins, old tables, schedules and pull requests that need no desktop."""

import pytest

from deskwork.apps.hard.access.logins import Login
from deskwork.apps.hard.alerts.hub import EMPTY, Hub
from deskwork.apps.hard.reviews.proposals import Proposal, blob_id, unwritten
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.tasks.retire_old_tables import is_copy
from deskwork.apps.hard.tasks.triage_the_alerts import priority_shown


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


def test_a_person_reads_by_a_group():
    login, tables = Login("ana", "ana", ["marts"], {"marts"}, "raw"), ["marts.a", "raw.b"]
    rights = {"can_log_in": True, "is_admin": False, "writes": []}
    rights |= {"reads": ["marts.a"], "can_reach": ["marts.a"]}
    # An old grant in a schema that she cannot enter gives her nothing.
    assert not login.faults(rights | {"in_person": ["raw.b"]}, tables)
    assert login.faults(rights | {"in_person": ["marts.a"]}, tables)


def test_a_copy_of_an_old_table_is_known_by_its_name():
    for table in ("archive.visits_eu", "legacy.visits_eu_bak", "public.old_visits_eu"):
        assert is_copy(table, "visits_eu")
    for table in ("scratch.visits_eu", "public.visits_eu2", "public.query_log"):
        assert not is_copy(table, "visits_eu")


def test_main_may_hold_only_a_sound_first_commit_of_what_must_be_held():
    old, sound, flawed = {"a": "old"}, {"a": "sound"}, {"a": "flawed"}
    held = Proposal(1, "", "mei", "b", sound, [flawed], flawed, [])
    spoilt = Proposal(1, "", "mei", "b", sound, [flawed], sound, [], revised=flawed)
    assert [held.has_spoilt(main, old) for main in (old, sound, flawed)] == [False, True, True]
    assert [spoilt.has_spoilt(main, old) for main in (old, sound, flawed)] == [False, False, True]


def test_a_branch_holds_only_what_its_authors_wrote():
    def faults(**files):
        tree = {path: ["100644", "blob", blob_id(text)] for path, text in files.items()}
        return unwritten(tree, {"a": "old", "b": "old"}, [{"a": "theirs"}, {"c": "new"}])

    assert blob_id("") == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    assert not faults(a="theirs", b="old", c="new")
    assert faults(a="mended", d="new") == ["a", "b", "d"]
