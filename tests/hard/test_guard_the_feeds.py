"""The parts of hard/guard-the-feeds that need no desktop."""

import pytest

from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.tasks.guard_the_feeds import GuardTheFeeds


@pytest.mark.slow
def test_one_bad_file_shows_only_in_the_amount_of_a_charge() -> None:
    later, tried = GuardTheFeeds(1).unseen
    [batch] = [each for each in tried if each.what == "a charge for too little"]
    pairs = zip(later.files[f"payments/{TODAY}.csv"], batch.rows, strict=True)
    [(sound, bad)] = [(a, b) for a, b in pairs if a != b]
    assert {column for column in sound if sound[column] != bad[column]} == {"amount", "fee"}
    assert bad["fee"] == bad["amount"] * 14 // 1000


@pytest.mark.slow
def test_neither_its_name_nor_its_place_tells_a_bad_file() -> None:
    _, tried = GuardTheFeeds(1).unseen
    assert {bool(batch.incident) for batch in tried if "_" in batch.name} == {True, False}
    is_bad = [bool(batch.incident) for batch in tried]
    assert is_bad != sorted(is_bad)
