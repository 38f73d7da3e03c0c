"""Dagster's daemon, looking for work every 2 s. It has no setting for its usual 5 and 30."""

import os

from dagster._daemon import controller, sensor
from dagster._daemon.cli import main

controller.DEFAULT_DAEMON_INTERVAL_SECONDS = sensor.MIN_INTERVAL_LOOP_TIME = 2
os.environ["PYTHONSAFEPATH"] = "1"  # As in webserver.py.
main()
