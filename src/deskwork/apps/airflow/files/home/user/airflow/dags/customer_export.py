import csv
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
            with (DATA / "mailing_list.csv").open("w") as output:
                writer = csv.DictWriter(output, customers.fieldnames)
                writer.writeheader()
                writer.writerows(chosen)
        print(f"Listed {len(chosen)} customers")

    write_list()


customer_export()
