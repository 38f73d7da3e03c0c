"""Load dags/feeds.py afresh and call its tasks. The last line printed says what each Dag does."""

import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.encoders import encode_timetable


def work(task):
    """What it prints, and then the name of each function other than `print` that it calls."""
    function, args, kwargs, called = task.python_callable, task.op_args, task.op_kwargs, set()

    def note(frame, event, builtin):
        if event == "call" and frame.f_code is not function.__code__:
            called.add(frame.f_code.co_name)
        elif event == "c_call" and builtin not in (print, sys.setprofile):
            called.add(builtin.__name__)

    with redirect_stdout(io.StringIO()) as printed:
        sys.setprofile(note)
        function(*args, **kwargs)
        sys.setprofile(None)
    return printed.getvalue() + " ".join(sorted(called))


def described(dag):
    # As Airflow stores it, since the SDK's timetables and the older ones differ in their fields.
    timetable = encode_timetable(dag.timetable)["__var"]
    return {
        "lines": timetable.get("expressions") or [timetable.get("expression")],
        "pools": {task.task_id: task.pool for task in dag.tasks},
        "work": "".join(map(work, dag.tasks)),
    }


bag = DagBag(Path("~/airflow/dags/feeds.py").expanduser())
print(json.dumps({name: described(dag) for name, dag in bag.dags.items()}))
