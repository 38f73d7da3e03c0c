"""Run Airflow's commands side by side, each given as one argument, and end when one does.

They are forked from one process, so that Airflow is imported once and its memory is shared.
"""

import gc
import importlib
import os
import sys
from functools import partialmethod

from fastapi.routing import APIRoute, get_name
from starlette.routing import compile_path


class LazyRoute(APIRoute):
    """Built on first use. FastAPI would build each route anew in every router that includes it."""

    def __init__(self, path, endpoint, **options):
        self._options = options
        vars(self).update(options, path=path, endpoint=endpoint)
        self.name = options["name"] or get_name(endpoint)
        self.methods = {method.upper() for method in options["methods"] or ["GET"]}
        self.path_regex, self.path_format, self.param_convertors = compile_path(path)

    def __getattr__(self, name):
        if options := vars(self).pop("_options", None):
            super().__init__(self.path, self.endpoint, **options)
        return super().__getattribute__(name)


# Nearly all that a start allocates is kept, and Python's default would sift it over and over.
gc.set_threshold(200_000, 20, 100)
airflow = importlib.import_module("airflow.__main__")
for module in ("dag", "dagrun", "taskinstance", "serialized_dag"):
    importlib.import_module(f"airflow.models.{module}")
router = importlib.import_module("airflow.api_fastapi.common.router").AirflowRouter
router.__init__ = partialmethod(router.__init__, route_class=LazyRoute)
gc.freeze()

for command in sys.argv[1:]:
    if os.fork() == 0:
        sys.argv = ["airflow", *command.split()]
        sys.exit(airflow.main())

status = os.waitstatus_to_exitcode(os.wait()[1])
sys.exit(status if status >= 0 else 128 - status)
