"""The reference's code: triggers note the orders that a load touches, and only those are redone."""

from pathlib import Path

from deskwork.apps.hard.repository import Edit
from deskwork.apps.hard.revenue.ledger import (
    ADD_WON_DISPUTES,
    leaving_out,
)

_FOLDER = Path(__file__).parent / "reference"
SETUP = "psql -q -f live/setup.sql"
OVERLAP = Edit("load/shop.py", "> '{since}'", "> '{since}'::timestamptz - '20 min'::interval")
KEEP_INDEXES = Edit("nightly", '--target prod"]', f'--target prod", "{SETUP}"]')

_REMOVED_LINES = """    if table == "orders":
        warehouse.execute("select coalesce(array_agg(id), '{}') from changed")
        theirs = shop.mogrify("order_id = any(%s)", warehouse.fetchone()).decode()
        lines = fetch(shop, "order_lines", columns_of(warehouse, "raw.order_lines"), theirs)
        warehouse.execute("create temporary table lines (like raw.order_lines)")
        warehouse.copy_expert("copy lines from stdin", lines)
        gone = f"{theirs} and id not in (select id from lines)"
        warehouse.execute(f"delete from raw.order_lines where {gone}")
"""
_WHOLE_LINES = """def whole_lines(path):
    return path.read_text().split("\\n")[:-1]


def load(cursor, feed, path):
    cursor.execute(f"delete from raw.{feed} where file_name like %s", [path.name[:10] + "%"])
    cursor.execute("delete from ops.loaded_files where (feed, file_name) = %s", [(feed, path.name)])
    with io.StringIO("\\n".join(whole_lines(path))) as file:
"""


def edits(free_channel: str) -> list[Edit]:
    def whole(path: str) -> Edit:
        return Edit(path, "", (_FOLDER / path).read_text().replace("FREE_CHANNEL", free_channel))

    drop = '    warehouse.execute("drop table changed")\n'
    return [
        *map(whole, ("hourly", "live/setup.sql", "live/refresh.sql")),
        OVERLAP,
        KEEP_INDEXES,
        Edit("load/shop.py", drop, _REMOVED_LINES + drop),
        Edit("load/files.py", "from pathlib", "import io\nfrom pathlib"),
        Edit(
            "load/files.py",
            "def load(cursor, feed, path):\n    with path.open() as file:\n",
            _WHOLE_LINES,
        ),
        Edit("load/files.py", "select file_name from", "select file_name, row_count from"),
        Edit("load/files.py", "{name for (name,) in cursor}", "dict(cursor.fetchall())"),
        Edit(
            "load/files.py", "p.name not in loaded", "loaded.get(p.name) != len(whole_lines(p)) - 1"
        ),
        leaving_out(free_channel),
        *ADD_WON_DISPUTES,
    ]
