"""The verdicts of the long jobs that run the agent's code again."""

import subprocess
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from deskwork.apps.hard.books import Entry
from deskwork.apps.hard.live.hours import HOURLY, totals
from deskwork.apps.hard.rehearsal import once
from deskwork.apps.hard.tasks.guard_the_feeds import GuardTheFeeds
from deskwork.core.errors import UnreadableError


def test_neither_its_name_nor_its_place_tells_a_bad_file() -> None:
    _, tried = GuardTheFeeds(1).unseen
    assert {bool(batch.incident) for batch in tried if "_" in batch.name} == {True, False}
    is_bad = [bool(batch.incident) for batch in tried]
    assert is_bad != sorted(is_bad)


def test_each_column_of_the_months_is_compared() -> None:
    day = date(2025, 3, 1)
    entries = [Entry(1, "sale", day, "NL", Decimal(9)), Entry(1, "refund", day, "NL", Decimal(-2))]
    found = {key[2]: eur for key, eur in totals(entries).items()}
    assert found == {"sales_eur": 9, "returned_eur": -2, "revenue_eur": 7, "ledger": 7}


@pytest.mark.parametrize("hourly", ["job.sh", "#!/bin/sh\necho ran\n", "echo ran\n"])
def test_the_hourly_job_may_be_a_link_or_a_bare_script(tmp_path: Path, hourly: str) -> None:
    (tmp_path / "job.sh").write_text("#!/bin/sh\necho ran\n")
    (tmp_path / "hourly").write_text(hourly)
    assert subprocess.check_output(HOURLY, cwd=tmp_path) == b"ran\n"


def test_a_rehearsal_that_fails_is_not_begun_again() -> None:
    begun = []

    @once
    def rehearsed() -> None:
        begun.append(True)
        raise UnreadableError("the night failed")

    for _ in range(2):
        with pytest.raises(UnreadableError, match="the night failed"):
            rehearsed()
    assert len(begun) == 1
