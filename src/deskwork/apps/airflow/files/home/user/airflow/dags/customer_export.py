import csv
import io
from pathlib import Path

from airflow.sdk import Param, dag, task

DATA = Path("~/airflow/data").expanduser()
COUNTRIES = ["Austria", "Belgium", "France", "Germany", "Italy", "Spain"]


@dag(
    schedule=None,
    description="A list of customers for the mailing agency",
    tags=["marketing"],
    params={
        "country": Param("Germany", type="string", enum=COUNTRIES, title="Country"),
        "min_orders": Param(
            1,
            type="integer",
            minimum=0,
            title="Minimum orders",
            description="Customers with fewer orders than this are left out.",
        ),
        "consent_only": Param(
            False,
            type="boolean",
            title="Consent only",
            description="Leave out those who have not agreed to marketing.",
        ),
    },
)
def customer_export():
    @task
    def write_list(params=None):
        with (DATA / "customers.csv").open() as file:
            customers = csv.DictReader(file)
            chosen = [
                row
                for row in customers
                if row["country"] == params["country"]
                and int(row["orders"]) >= params["min_orders"]
                and (row["consent"] == "yes" or not params["consent_only"])
            ]
            table = io.StringIO()
            writer = csv.DictWriter(table, customers.fieldnames)
            writer.writeheader()
            writer.writerows(chosen)
        (DATA / "mailing_list.csv").write_text(table.getvalue())
        print(f"Listed {len(chosen)} customers")
        return table.getvalue()

    write_list()


customer_export()
