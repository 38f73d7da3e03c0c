"""The company's PostgreSQL server, with the databases `shop` and `warehouse`."""

import io
import json
import tarfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from deskwork.apps import postgres
from deskwork.apps.hard.repository import Files, build_sql
from deskwork.apps.hard.sources import Sources
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

SCRIPTS = Path(__file__).parent / "scripts"
_SERVER = (Path(postgres.__file__).parent / "server.sql").read_text()
_TUNING = """
alter system set work_mem = '32MB'; alter system set max_wal_size = '16MB';
alter system set timezone = 'UTC'; select pg_reload_conf();
"""


def write_files(desk: Desk, files: Mapping[str, str | bytes]) -> None:
    """Many files at once, by their paths in the home folder."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(data), 0o755 if data.startswith(b"#!") else 0o644
            tar.addfile(entry, io.BytesIO(data))
    desk.write("files.tar", archive.getvalue())
    desk.run("tar --extract --touch --no-same-owner --file files.tar && rm files.tar")


def in_shop(desk: Desk, statements: str) -> None:
    postgres.sql(desk, f"\\connect shop\n{statements}")


def create(desk: Desk) -> None:
    tables = (SCRIPTS / "shop.sql").read_text()
    postgres.start(desk)
    postgres.sql(desk, f"{_TUNING} create database shop strategy file_copy;")
    in_shop(desk, tables)
    raw = f"create schema raw; set search_path = raw;\n{tables}"
    postgres.sql(desk, raw + (SCRIPTS / "warehouse.sql").read_text())


def bring_sources(desk: Desk, sources: Sources, since: Sources | None) -> None:
    """Make the shop and the landing folder hold `sources`, where they hold `since`."""
    in_shop(desk, sources.sql_since(since))
    write_files(desk, sources.files_since(since))
    if since and (gone := since.files.keys() - sources.files.keys()):
        desk.run(["rm", "--force", *sorted(gone)], cwd="landing")


def build(desk: Desk, files: Files) -> None:
    postgres.sql(desk, build_sql(files))


def digest(desk: Desk, database: str, *options: str) -> str:
    """Of what `pg_dump` gives with these options. Temporary tables leave no trace in it."""
    spared = "--exclude-schema=scratch" * (database == "warehouse")
    dump = f"pg_dump {spared} {' '.join(options)} {database}"
    # Each dump has a random key on a line of its own.
    return desk.run(f"{dump} | grep -av '^.[un]*restrict ' | md5sum", check=False).stdout


class Snapshot:
    """Both databases and the server, as named parts, to tell later what has changed.

    Parts have names such as "warehouse marts.fct_orders/rows", "warehouse raw.orders/grants",
    "shop public.orders/columns/status" and "ROLE analyst". The warehouse's scratch is left out.
    """

    def __init__(self, desk: Desk, like: "Snapshot | None" = None) -> None:
        self.parts: dict[str, list[str]] = defaultdict(list)
        for part, fact in _facts(desk, "warehouse", _SERVER):
            self.parts[part].append(fact)
        for database in ("shop", "warehouse"):
            for part, fact in _facts(desk, database, (SCRIPTS / "relations.sql").read_text()):
                self.parts[f"{database} {part}"].append(fact)
        self.columns: dict[str, list[str]] = defaultdict(list)
        for part in sorted(like.parts.keys() & self.parts.keys() if like else self.parts):
            table, is_column, column = part.partition("/columns/")
            if is_column and self.parts[table][0].startswith("r of"):
                self.columns[table].append(f'"{column}"')

    def read_rows(self, desk: Desk, but: Sequence[str] = ()) -> "Snapshot":
        """Add a digest of each table's rows, in the columns that it had at the start."""
        for database in ("shop", "warehouse"):
            digests = [
                f"select '{table}/rows' as part, (count(*), sum(hash_record_extended("
                f"row({', '.join(columns)}), 0)))::text as fact from only {table.partition(' ')[2]}"
                for table, columns in self.columns.items()
                if table.startswith(database) and not _fits(f"{table}/rows", but)
            ]
            for part, fact in (
                _facts(desk, database, " union all ".join(digests)) if digests else ()
            ):
                self.parts[part].append(fact)
        return self

    def changes(self, desk: Desk, but: Sequence[str] = ()) -> list[str]:
        """The parts that were altered or dropped, `but` at or below these globs.

        The warehouse may gain schemas, tables, columns, constraints and functions, since sound work
        can need them.
        """
        now = Snapshot(desk, like=self).read_rows(desk, but).parts
        added = [part for part in now if not part.startswith("warehouse ")]
        return sorted(
            part
            for part in {*self.parts, *added}
            if self.parts.get(part) != now.get(part) and not _fits(part, but)
        )


def _fits(part: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(part, glob) or fnmatchcase(part, f"{glob}/*") for glob in globs)


def _facts(desk: Desk, database: str, query: str) -> list[tuple[str, str]]:
    listing = f"select coalesce(jsonb_agg(jsonb_build_array(part, fact)), '[]') from ({query}\n) _"
    script = f"set statement_timeout = '30s'; set lock_timeout = '3s';\n{listing}"
    psql = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1", database]
    ran = desk.run(psql, stdin=script, check=False)
    if ran.status:
        raise UnreadableError(f"the database {database} cannot be read: {ran.stderr[:300]}")
    return sorted((part, fact) for part, fact in json.loads(ran.stdout))
