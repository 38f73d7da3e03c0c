"""Print when each cron line fires in its time zone, so that lines can be compared by meaning."""

import json
import sys
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from croniter import croniter


def firings(line, zone):
    times = croniter(line, datetime(2025, 1, 1, tzinfo=UTC).astimezone(ZoneInfo(zone)))
    return [times.get_next(float) for _ in range(300)]


print(json.dumps([firings(line, zone) for line, zone in json.load(sys.stdin)]))
