"""Queue the daily Dags' past runs as their schedules would have, and wait for them to end."""

import random
import time
from datetime import UTC, datetime
from pathlib import Path

from airflow.models import DagRun, Variable
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.session import create_session
from airflow.utils.state import DagRunState
from airflow.utils.types import DagRunTriggeredByType, DagRunType
from sqlalchemy import select

# How many days of March 2025 each Dag has run for.
DAYS = {"store_sales": 12, "supplier_invoices": 8}
STORES = ("Bath", "Derby", "Exeter", "Leeds", "York")


def write_tills():
    draw = random.Random(0)
    lines = [
        f"2025-03-{day:02},{store},{draw.uniform(4, 90):.2f}\n"
        for day in range(1, 32)
        for store in draw.choices(STORES, k=draw.randint(30, 60))
    ]
    Path("~/airflow/data/tills.csv").expanduser().write_text("".join(["day,store,total\n", *lines]))


def queue_runs(dag_id, days):
    with create_session() as session:
        dag = SerializedDagModel.get_dag(dag_id, session=session)
        for day in range(1, days + 1):
            due = datetime(2025, 3, day, tzinfo=UTC)
            dag.create_dagrun(
                run_id=f"scheduled__{due.isoformat()}",
                logical_date=due,
                data_interval=(due, due),
                run_after=due,
                run_type=DagRunType.SCHEDULED,
                triggered_by=DagRunTriggeredByType.TIMETABLE,
                state=DagRunState.QUEUED,
                session=session,
            )


def run_states():
    with create_session() as session:
        return set(session.scalars(select(DagRun.state)))


write_tills()
Variable.set("fx_rate_gbp", "1.19", description="Euros for one pound")
Variable.set("fx_rate_usd", "0.93", description="Euros for one US dollar")
for dag_id, days in DAYS.items():
    queue_runs(dag_id, days)
while run_states() & {"queued", "running"}:
    time.sleep(1)
if run_states() != {"success", "failed"}:
    raise SystemExit(f"Some runs should succeed and some fail, but all ended as {run_states()}")
