import csv
from collections import Counter
from datetime import datetime
from pathlib import Path

from airflow.sdk import dag, task

DATA = Path("~/airflow/data").expanduser()


@dag(
    schedule="@daily",
    start_date=datetime(2025, 3, 1),
    description="Each store's takings for the day",
    tags=["finance"],
)
def store_sales():
    @task
    def add_up_tills(ds=None):
        takings = Counter()
        with (DATA / "tills.csv").open() as file:
            for receipt in csv.DictReader(file):
                if receipt["day"] == ds:
                    takings[receipt["store"]] += float(receipt["total"])
        lines = [f"{store},{total:.2f}\n" for store, total in sorted(takings.items())]
        table = "".join(["store,takings\n", *lines])
        (DATA / "sales").mkdir(exist_ok=True)
        (DATA / "sales" / f"{ds}.csv").write_text(table)
        print(f"Wrote the takings of {len(lines)} stores for {ds}")
        return table

    add_up_tills()


store_sales()
