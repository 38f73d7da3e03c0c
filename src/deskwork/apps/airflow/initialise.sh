# Make the database, read the Dags, and let the real scheduler run their history.
airflow db migrate
airflow dags reserialize

set -m  # Each server gets a process group, so that its workers can be ended with it.
airflow api-server --apps execution &
api=$!
airflow scheduler --skip-serve-logs &
scheduler=$!
python /opt/airflow-setup/history.py
kill -KILL -- "-$api" "-$scheduler"
wait
