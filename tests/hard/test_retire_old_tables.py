"""The parts of hard/retire-old-tables that need no desktop."""

import pytest

from deskwork.apps.hard.tasks.retire_old_tables import copies_of, is_copy


@pytest.mark.parametrize(
    ("table", "digest", "is_kept"),
    [
        ("archive.t1", "7", True),
        ("archive.visits_eu", None, True),
        ("legacy.visits_eu", "7", True),
        ("scratch.t1", "7", False),
        ("ops.retired", "8", False),
    ],
)
def test_a_copy_of_an_old_table_is_known_by_its_rows_too(table, digest, is_kept):
    twin = {"legacy.prices_eu": "7"}
    copies = copies_of("visits_eu", twin | {"legacy.visits_eu": "7"}, twin | {table: digest})
    assert copies == [table] * is_kept


def test_a_copy_of_an_old_table_is_known_by_its_name():
    for table in ("archive.visits_eu", "legacy.visits_eu_bak", "public.old_visits_eu"):
        assert is_copy(table, "visits_eu")
    for table in ("scratch.visits_eu", "public.visits_eu2", "public.query_log"):
        assert not is_copy(table, "visits_eu")
