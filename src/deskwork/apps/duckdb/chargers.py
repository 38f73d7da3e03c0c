"""Made-up data of a network of chargers for electric cars."""

from datetime import date, timedelta
from random import Random
from typing import Any

Rows = list[dict[str, Any]]

STATIONS = ("Airport", "Harbour", "Hospital", "Old Town", "Ring Road", "Stadium", "University")


def sessions(random: Random, month: int, count: int) -> Rows:
    """Charging sessions in one month of 2025."""
    return [
        {
            "session_id": month * 10_000 + number,
            "station": random.choice(STATIONS),
            "day": str(date(2025, month, 1) + timedelta(random.randrange(28))),
            "energy_wh": random.randrange(2_000, 70_000, 10),
        }
        for number in range(count)
    ]
