"""Runs in the faker connector's environment: print some streams' records for a configuration."""

import json
import sys
from functools import partialmethod

from mimesis import Datetime
from source_faker import SourceFaker

config, names = json.loads(sys.argv[1]), sys.argv[2:]
# Users are created at seeded times, up to the end of the year in which the connector runs.
if year := config.pop("year", None):
    Datetime.datetime = partialmethod(Datetime.datetime, end=year)
records = {
    stream.name: [
        message if isinstance(message, dict) else message.record.data
        for message in stream.read_records()
        if isinstance(message, dict) or hasattr(message, "record")
    ]
    for stream in SourceFaker().streams(config)
    if stream.name in names
}
print(json.dumps(records, default=str))
