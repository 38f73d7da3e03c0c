"""Run Airflow's commands side by side, each given as one argument, and end when one does.

They are forked from one process, so that Airflow is imported once and its memory is shared.
"""

import gc
import importlib
import os
import sys

# Nearly all that a start allocates is kept, and Python's default would sift it over and over.
gc.set_threshold(200_000, 20, 100)
airflow = importlib.import_module("airflow.__main__")
for module in ("dag", "dagrun", "taskinstance", "serialized_dag"):
    importlib.import_module(f"airflow.models.{module}")
gc.freeze()

for command in sys.argv[1:]:
    if os.fork() == 0:
        sys.argv = ["airflow", *command.split()]
        sys.exit(airflow.main())

status = os.waitstatus_to_exitcode(os.wait()[1])
sys.exit(status if status >= 0 else 128 - status)
