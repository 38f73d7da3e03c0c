"""Run one statement on Airflow's database, for each of the rows on standard input."""

import json
import os
import sqlite3
import sys

with sqlite3.connect(f"{os.environ['AIRFLOW_HOME']}/airflow.db", timeout=60) as database:
    database.execute("pragma foreign_keys = on")
    database.executemany(sys.argv[1], json.load(sys.stdin))
