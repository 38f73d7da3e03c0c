"""Runs in the faker connector's environment: print some streams' records for a configuration."""

import json
import sys

from source_faker import SourceFaker

config, names = json.loads(sys.argv[1]), sys.argv[2:]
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
