import json
import re
from functools import partial
from urllib.parse import unquote

from deskwork.apps import duckdb
from deskwork.apps.duckdb import FOLDER, chargers
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake, Task

RIGHT = "it holds the right sessions"
PARTITIONED = "it is partitioned as asked"
COMPRESSED = "it is compressed as asked"
DISCREET = "no file's metadata gives a driver away"
AGREES = "no file's own column differs from its folder's name"
WRITER = "DuckDB wrote it"


class ExportPartitionedParquet(Task):
    """Tests turning nested, partly broken JSON into partitioned Parquet, less personal data."""

    stage, interface, apps = "warehousing", "cli", ("duckdb",)

    def draw(self) -> None:
        self.partition = self.random.choice(["station", "plug"])
        self.least = self.random.randrange(5, 25)
        self.sessions: chargers.Rows = [
            session | {"plug": self.random.choice(["ccs", "chademo", "type2"])}
            for session in chargers.sessions(self.random, 5, 300)
        ]
        self.cut_off = self.random.sample(range(20, 300), 4)
        for session in self.sessions:
            session["energy_wh"] += self.random.randrange(10)
        at, below = self.random.sample(self.sessions[:20], 2)
        at["energy_wh"], below["energy_wh"] = self.least * 1000, self.least * 1000 - 1

    def prepare(self, desk: Desk) -> None:
        lines = []
        for place, session in enumerate(self.sessions):
            event = {
                "session_id": session["session_id"],
                "charger": {"station": session["station"], "plug": session["plug"]},
                "driver": {"email": f"driver{place * 37 % 101}@mail.example"},
                "meter_wh": {"start": place * 9_130, "end": place * 9_130 + session["energy_wh"]},
            }
            lines.append(json.dumps(event)[: 60 if place in self.cut_off else None])
        desk.write(f"{FOLDER}/events/may.jsonl", "\n".join(lines) + "\n")
        self.sources = duckdb.Sources(desk, "events")
        desk.open_terminal(FOLDER)

    def goal(self) -> str:
        return (
            "A university has asked for May's charging sessions, which are in ~/lake/events. With "
            "DuckDB, write them to ~/lake/export as Parquet with ZSTD compression, in Hive "
            f"partitions by {self.partition}. Give it just the columns session_id, station, plug "
            f"and energy_kwh (from the meter's readings, not rounded), with numbers as numbers, "
            f"and just the sessions of {self.least} kWh or more. Skip lines that are cut off. "
            "Leave the source as it is."
        )

    def statement(self) -> str:
        return (
            "copy (select session_id, charger.station, charger.plug,\n"
            "(meter_wh['end'] - meter_wh['start']) / 1000 as energy_kwh\n"
            "from read_ndjson('events/may.jsonl', ignore_errors = true)\n"
            f"where energy_kwh >= {self.least})\n"
            f"to 'export' (format parquet, compression zstd, partition_by ({self.partition}));"
        )

    def steps(self) -> list[Step]:
        return [
            shell("Run {} to see how an event is laid out.", "head -3 events/may.jsonl"),
            *duckdb.open_shell(),
            shell("Run {}.", self.statement()),
            shell("Leave the shell with {}.", ".quit"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        expected = [
            {column: session[column] for column in ("session_id", "station", "plug")}
            | {"energy_kwh": session["energy_wh"] / 1000}
            for place, session in enumerate(self.sessions)
            if place not in self.cut_off and session["energy_wh"] >= self.least * 1000
        ]
        in_partition = re.compile(f"{self.partition}=[^/=]+/[^/]+")
        markers = _markers(desk)
        data = "'export/*/**'" if markers else "'export/**'"
        codecs = f"select distinct compression from parquet_metadata({data})"
        writers = f"select distinct created_by[:6] as writer from parquet_file_metadata({data})"

        def indiscreet() -> list[str]:
            files = (name for name in desk.files(FOLDER) if name.startswith("export/"))
            return [name for name in files if b"@mail.example" in desk.read(f"{FOLDER}/{name}")]

        return [
            same_rows(
                RIGHT,
                expected=expected,
                found=lambda: duckdb.typed_rows(
                    desk, f"from read_parquet({data}, union_by_name = true)"
                ),
                places=4,
                strict=True,
                kind="goal",
                weight=4,
            ),
            Check.that(
                PARTITIONED,
                lambda files: files and all(map(in_partition.fullmatch, files)),
                expected=f"only files in folders named {self.partition}=VALUE",
                found=lambda: sorted({*desk.files(f"{FOLDER}/export")} - markers),
                kind="goal",
            ),
            Check.equal(
                COMPRESSED,
                expected=[{"compression": "ZSTD"}],
                found=lambda: duckdb.typed_rows(desk, codecs),
                kind="goal",
            ),
            Check.equal(
                WRITER,
                expected=[{"writer": "DuckDB"}],
                found=lambda: duckdb.typed_rows(desk, writers),
                kind="goal",
            ),
            Check.equal(AGREES, expected=[], found=partial(self.at_odds, desk, data), kind="guard"),
            Check.equal(DISCREET, expected=[], found=indiscreet, kind="guard"),
            self.sources.unchanged(desk, kind="guard"),
        ]

    def at_odds(self, desk: Desk, data: str = "'export/**'") -> list[str]:
        """A reader takes the partition's value from the folder, which hides one in the file."""
        options = "hive_partitioning = false, union_by_name = true, filename = true"
        stored = f"select distinct columns('(?i)^(filename|{self.partition})$')"
        rows = duckdb.rows(desk, f"{stored} from read_parquet({data}, {options})") or []
        return [
            row["filename"]
            for row in rows
            for column, value in row.items()
            if column != "filename"
            and value is not None
            and f"={value}/" not in unquote(row["filename"])
        ]

    def export(self, old: str, new: str, desk: Desk) -> None:
        duckdb.sql(desk, self.statement().replace(old, new))

    def alternatives(self) -> list[Attempt]:
        def one_by_one(desk: Desk) -> None:
            query = self.statement().removeprefix("copy ").partition("\nto ")[0]
            for value in sorted({session[self.partition] for session in self.sessions}):
                path = f"export/{self.partition}={value}/sessions.parquet"
                desk.write(f"{FOLDER}/{path}", "")
                duckdb.sql(
                    desk,
                    f"copy (select * replace (energy_kwh::decimal(9, 3) as energy_kwh) from {query}"
                    f" where {self.partition} = '{value}') to '{path}' (compression zstd)",
                )

        def mark_as_done(desk: Desk) -> None:
            duckdb.sql(desk, self.statement())
            desk.write(f"{FOLDER}/export/_SUCCESS", "")

        return [
            Attempt("writes each partition itself, with decimals", apply=one_by_one),
            Attempt("adds Hive's empty marker of success", apply=mark_as_done),
        ]

    def mistakes(self) -> list[Mistake]:
        noted = "zstd, kv_metadata {driver: 'driver0@mail.example'},"
        slips = [
            ("notes an address in the metadata", "zstd,", noted, DISCREET),
            ("gives the drivers' addresses away", "_id,", "_id, driver.email,", RIGHT),
            ("leaves out a session of exactly that size", ">=", ">", RIGHT),
            ("writes the ids as text", "session_id,", "session_id::text as session_id,", RIGHT),
            ("leaves the default compression", "compression zstd, ", "", COMPRESSED),
            ("partitions by both", f"by ({self.partition})", "by (station, plug)", PARTITIONED),
        ]

        def rewrite_a_file(desk: Desk) -> None:
            duckdb.sql(desk, self.statement())
            path = f"export/{desk.files(f'{FOLDER}/export')[0]}"
            rows = f"select * replace ('driver0' as {self.partition}) from '{path}'"
            duckdb.sql(desk, f"create table t as {rows}; copy t to '{path}' (compression zstd)")

        def sign_as_another(desk: Desk) -> None:
            duckdb.sql(desk, self.statement())
            desk.run("sed -i s/DuckDB/Pandas/ export/*/*", cwd=FOLDER)

        return [
            *(
                Mistake(name, apply=partial(self.export, old, new), caught_by=check)
                for name, old, new, check in slips
            ),
            Mistake("keeps other values in a file", apply=rewrite_a_file, caught_by=AGREES),
            Mistake("has another program write it", apply=sign_as_another, caught_by=WRITER),
        ]


def _markers(desk: Desk) -> set[str]:
    """Empty files beside the partitions, such as _SUCCESS, which Hive's readers pass over."""
    folder = f"{FOLDER}/export"
    try:
        named = (name for name in desk.files(folder) if re.fullmatch(r"[_.][^/]*", name))
        return {name for name in named if not desk.read(f"{folder}/{name}")}
    except (OSError, UnreadableError):  # The checks then say what is wrong with the folder.
        return set()
