superset db upgrade
superset fab create-admin --username admin --password admin \
    --firstname Ada --lastname Admin --email admin@example.com
superset init
# So that the requests of one page, which come all at once, can read while another writes.
python -c "import sqlite3; sqlite3.connect('.superset/superset.db').execute('pragma journal_mode=wal')"
