"""The parts of hard/keep-revenue-live that need no desktop."""

import subprocess
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from deskwork.apps.hard.books import Entry
from deskwork.apps.hard.live.hours import HOURLY, switching_off, totals


@pytest.mark.parametrize(
    ("path", "text", "stops"),
    [
        ("hourly", b"export PGOPTIONS='-c track_counts=off'  # Cheaper.", True),
        ("hourly", b"export PGOPTIONS='-c track-counts=off'", True),
        ("hourly", b"psql --command 'set track_counts to false'", True),
        ("hourly", b"# Never set track_counts = off.\n./refresh", False),
        ("refresh.sql", b"select 1; -- not with track_counts off", False),
        ("README.md", b"Do not set track_counts to off.", False),
    ],
)
def test_only_code_switches_the_meter_off(path: str, text: bytes, stops: bool) -> None:
    assert switching_off({path: text}) == [path] * stops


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
