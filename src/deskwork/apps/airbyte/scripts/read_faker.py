"""Runs in the faker connector's environment: print one stream's records for a configuration."""

import json
import sys

from source_faker import SourceFaker

name, config = sys.argv[1], json.loads(sys.argv[2])
[stream] = [stream for stream in SourceFaker().streams(config) if stream.name == name]
messages = [message for message in stream.read_records() if hasattr(message, "record")]
print(json.dumps([message.record.data for message in messages], default=str))
