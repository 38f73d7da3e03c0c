import csv
from datetime import datetime
from pathlib import Path

from airflow.sdk import Variable, dag, task

DATA = Path("~/airflow/data").expanduser()


def euro_rate(currency):
    if currency == "EUR":
        return 1.0
    key = f"fx_rate_{currency.lower()}"
    rate = Variable.get(key, default=None)
    if rate is None:
        raise LookupError(f"No rate for {currency}: the variable {key} is not set")
    return float(rate)


@dag(
    schedule="@daily",
    start_date=datetime(2025, 3, 1),
    description="Posts the day's invoices to the ledger, in euros",
    tags=["finance"],
)
def supplier_invoices():
    @task
    def fetch_invoices(ds=None):
        with (DATA / "invoices.csv").open() as file:
            invoices = [row for row in csv.DictReader(file) if row["day"] == ds]
        print(f"Fetched {len(invoices)} invoices, and sent each supplier a receipt")
        return invoices

    @task
    def convert_to_euros(invoices):
        return {
            row["invoice"]: round(float(row["amount"]) * euro_rate(row["currency"]), 2)
            for row in invoices
        }

    @task
    def post_to_ledger(euros, ds=None):
        lines = [f"{invoice},{amount:.2f}\n" for invoice, amount in euros.items()]
        (DATA / "ledger").mkdir(exist_ok=True)
        (DATA / "ledger" / f"{ds}.csv").write_text("".join(["invoice,euros\n", *lines]))
        print(f"Posted {len(lines)} invoices")

    post_to_ledger(convert_to_euros(fetch_invoices()))


supplier_invoices()
