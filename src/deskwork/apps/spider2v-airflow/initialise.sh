# A database that is migrated and has its administrator. Each project gets a copy.
export PGDATA=~/.local/share/astro/postgres PGHOST=/tmp PGPORT=5433
mkdir -p "$PGDATA"
initdb --username=postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 --wal-segsize=1 --no-sync
cat >> "$PGDATA/postgresql.conf" <<'END'
listen_addresses = ''
port = 5433
unix_socket_directories = '/tmp'
shared_buffers = 16MB
fsync = off
min_wal_size = 2MB
io_method = sync
autovacuum = off
END
pg_ctl start --wait --silent --log=/tmp/postgres.log
createdb --strategy=file_copy blank_airflow

export AIRFLOW_HOME=/tmp/airflow AIRFLOW_CONFIG=/etc/astro/airflow.cfg AIRFLOW__FAB__UPDATE_FAB_PERMS=True
export AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=postgresql:///blank_airflow
airflow db migrate
airflow users create --role Admin --username admin --password admin \
  --firstname admin --lastname user --email admin@example.com
airflow sync-perm
pg_ctl stop --wait --silent
