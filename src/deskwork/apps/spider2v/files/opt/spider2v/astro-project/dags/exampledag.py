"""A small example: list a crew, then greet each member."""

from airflow.decorators import dag, task
from pendulum import datetime


@dag(
    start_date=datetime(2024, 1, 1),
    schedule="@daily",
    catchup=False,
    default_args={"owner": "Astro", "retries": 3},
    tags=["example"],
)
def example_astronauts():
    @task
    def list_crew():
        return ["Ada", "Bo", "Cy"]

    @task
    def greet(name):
        print(f"Hello, {name}.")

    greet.expand(name=list_crew())


example_astronauts()
