from airflow.models import DagBag


def test_every_dag_loads():
    assert not DagBag(include_examples=False).import_errors
