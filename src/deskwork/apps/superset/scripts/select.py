"""Runs in the sandbox: query a SQLite file without changing it, or a database that is sent."""

import base64
import json
import sqlite3
import sys
import threading

MAX_ROWS = 10_000
SECONDS = 10


def select(statements, path=None, image=None):
    if image:
        database = sqlite3.connect(":memory:")
        database.deserialize(base64.b64decode(image))
    else:
        database = sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=30)
    database.row_factory = sqlite3.Row
    # The statement may be the agent's, and run for ever.
    alarm = threading.Timer(SECONDS, database.interrupt)
    alarm.daemon = True
    alarm.start()
    return [list(map(dict, database.execute(sql).fetchmany(MAX_ROWS))) for sql in statements]


try:
    report = {"results": select(**json.load(sys.stdin))}
except sqlite3.Error as error:
    report = {"unreadable": f"SQLite says: {error}"}
json.dump(report, sys.stdout, default=str)
