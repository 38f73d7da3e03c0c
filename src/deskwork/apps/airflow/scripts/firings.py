"""Print when each cron line fires in its time zone, so that lines can be compared by meaning."""

import json
import sys
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from croniter import croniter


def firings(lines, zone):
    """A timetable may have one line or several, and a zone by its name or its offset in seconds."""
    if str(zone).upper() == "UTC":  # Airflow takes this one name in any case.
        zone = 0
    zone = ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(seconds=zone))
    start = datetime(2025, 1, 1, tzinfo=UTC).astimezone(zone)
    each = [croniter(line, start) for line in ([lines] if isinstance(lines, str) else lines)]
    return sorted({times.get_next(float) for times in each for _ in range(300)})[:300]


print(json.dumps([firings(line, zone) for line, zone in json.load(sys.stdin)]))
