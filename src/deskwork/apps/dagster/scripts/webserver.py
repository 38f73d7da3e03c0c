"""Dagster's web server, made quicker to start."""

import gc
import importlib
import os

# Nearly all that a start allocates is kept, and Python's default would sift it over and over.
GC_THRESHOLD = 200_000, 20, 100


def open_code_server(command, **options):
    """In place of `python -m dagster`, the same with that threshold."""
    code = f"import gc; gc.set_threshold{GC_THRESHOLD}; from dagster._cli import main; main()"
    return open_subprocess([command[0], "-c", code, *command[3:]], **options)


gc.set_threshold(*GC_THRESHOLD)
webserver = importlib.import_module("dagster_webserver.cli")
grpc = importlib.import_module("dagster._grpc.server")
open_subprocess, grpc.open_ipc_subprocess = grpc.open_ipc_subprocess, open_code_server
gc.freeze()
# Or else its own processes would look in the project for every module.
os.environ["PYTHONSAFEPATH"] = "1"
webserver.main()
