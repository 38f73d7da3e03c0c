"""The parts of hard/review-access that need no desktop."""

from deskwork.apps.hard.access.logins import Login


def test_a_person_reads_by_a_group():
    login, tables = Login("ana", "ana", ["marts"], {"marts"}, "raw"), ["marts.a", "raw.b"]
    rights = {"can_log_in": True, "is_admin": False, "writes": []}
    rights |= {"reads": ["marts.a"], "can_reach": ["marts.a"]}
    # An old grant in a schema that she cannot enter gives her nothing.
    assert not login.faults(rights | {"in_person": ["raw.b"]}, tables)
    assert login.faults(rights | {"in_person": ["marts.a"]}, tables)
