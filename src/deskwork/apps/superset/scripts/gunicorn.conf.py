import gc
import sqlite3
import threading

wsgi_app = "superset.app:create_app()"
threads = 6
timeout = 0
# The port then opens only when Superset can answer.
preload_app = True
# The agent could reach that socket, and stop the server through it.
control_socket_disable = True

# Loading makes a great many objects that stay, and the collector would walk them again and again.
gc.disable()


def when_ready(server):
    gc.freeze()
    gc.enable()
    record_uploads()
    serialise_list_filters()


def post_worker_init(worker):
    """From a read-only folder, SQLite can open this database only while someone has it open."""
    worker.database = sqlite3.connect("superset.db")
    worker.database.execute("select count(*) from dbs").fetchall()


def record_uploads():
    """Write each upload to a database of the server's own too. Anyone can write to a warehouse."""
    from superset.db_engine_specs.sqlite import SqliteEngineSpec

    write = SqliteEngineSpec.df_to_sql

    def twice(database, table, df, to_sql_kwargs):
        options = to_sql_kwargs | {"if_exists": "replace"}
        if to_sql_kwargs.get("if_exists") == "append" and database.has_table(table):
            options["if_exists"] = "append"
        write(database, table, df, to_sql_kwargs)
        df.to_sql(table.table.lower(), "sqlite:///uploaded.db", **options)

    SqliteEngineSpec.df_to_sql = staticmethod(twice)


def serialise_list_filters():
    """Each API keeps a request's filters on itself, so two threads can get each other's."""
    from flask_appbuilder.api import ModelRestApi

    lock, read_filters = threading.Lock(), ModelRestApi._handle_filters_args

    def one_at_a_time(api, arguments):
        with lock:
            return read_filters(api, arguments)

    ModelRestApi._handle_filters_args = one_at_a_time
