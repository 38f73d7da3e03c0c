# The database of the `db` service. It has an address of its own, beside the machine's PostgreSQL.
export PGDATA=~/.local/share/superset/postgres
mkdir -p "$PGDATA"
initdb --username=superset --pwfile=<(echo superset) --auth=scram-sha-256 \
  --encoding=UTF8 --locale=C.UTF-8 --wal-segsize=1 --no-sync
cat >> "$PGDATA/postgresql.conf" <<'END'
listen_addresses = '127.0.0.2'
unix_socket_directories = ''
shared_buffers = 16MB
fsync = off
min_wal_size = 2MB
io_method = sync
autovacuum = off
END
pg_ctl start --wait --silent --log=/tmp/postgres.log
PGPASSWORD=superset createdb --host=127.0.0.2 --username=superset --strategy=file_copy superset

export SUPERSET_HOME=~/.local/share/superset/home SUPERSET_CONFIG_PATH=/etc/superset/superset_config.py
export FLASK_APP='superset.app:create_app()'
superset db upgrade
superset fab create-admin --username admin --password admin \
  --firstname Superset --lastname Admin --email admin@superset.com
superset init
pg_ctl stop --wait --silent
