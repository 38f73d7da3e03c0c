"""One Dag for each table that is copied between the warehouse and another system."""

from datetime import datetime

from airflow.sdk import DAG, task


def feed(dag_id, schedule, tags, pool="default_pool"):
    with DAG(dag_id, schedule=schedule, start_date=datetime(2025, 3, 1), tags=tags):

        @task(pool=pool)
        def copy_table():
            print(f"Copied {dag_id}")

        copy_table()


feed("campaign_members", schedule="15 1 * * *", tags=["crm", "mailer"])
feed("contacts", schedule="0 2 * * *", tags=["crm"])
feed("email_bounces", schedule="45 * * * *", tags=["mailer"])
feed("order_lines", schedule="30 0 * * *", tags=["erp", "webshop"])
feed("product_reviews", schedule="0 6 * * 1", tags=["webshop"])
feed("purchase_orders", schedule="0 3 * * *", tags=["erp"])
feed("returns", schedule="0 */4 * * *", tags=["helpdesk", "webshop"])
feed("stock_levels", schedule="10 * * * *", tags=["erp"])
feed("support_cases", schedule="20 5 * * *", tags=["crm", "helpdesk"])
