# Every episode gets a copy of this cluster, so its log segments are as small as they can be.
initdb --username=postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 --wal-segsize=1 --no-sync

cat >> "$PGDATA/postgresql.conf" <<'END'
listen_addresses = '127.0.0.1'
unix_socket_directories = '/tmp'
max_connections = 60
shared_buffers = 16MB
# It lives in memory and ends with the episode.
fsync = off
synchronous_commit = off
full_page_writes = off
wal_level = minimal
max_wal_senders = 0
min_wal_size = 2MB
# Fewer processes, and plans that do not change by themselves.
io_method = sync
autovacuum = off
max_logical_replication_workers = 0
max_parallel_workers_per_gather = 0
jit = off
END

pg_ctl start --wait --silent --log=/tmp/postgres.log
createdb --strategy=file_copy warehouse
pg_ctl stop --wait --silent
