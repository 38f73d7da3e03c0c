"""Load dags/feeds.py afresh and call its tasks. The last line printed says what each Dag does."""

import io
import json
from contextlib import redirect_stdout
from pathlib import Path

from airflow.dag_processing.dagbag import DagBag


def work(task):
    with redirect_stdout(io.StringIO()) as printed:
        task.python_callable(*task.op_args, **task.op_kwargs)
    return printed.getvalue()


def described(dag):
    timetable = dag.timetable
    return {
        "lines": [each.expression for each in getattr(timetable, "timetables", [timetable])],
        "pools": {task.task_id: task.pool for task in dag.tasks},
        "work": "".join(map(work, dag.tasks)),
    }


bag = DagBag(Path("~/airflow/dags/feeds.py").expanduser())
print(json.dumps({name: described(dag) for name, dag in bag.dags.items()}))
