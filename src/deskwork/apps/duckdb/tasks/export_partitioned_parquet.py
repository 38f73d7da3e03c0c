import json
import re
from functools import partial

from deskwork.apps import duckdb
from deskwork.apps.duckdb import FOLDER, chargers
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake, Task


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
            f"and energy_kwh (from the meter's readings, not rounded), and just the sessions of "
            f"{self.least} kWh or more. Skip lines that are cut off. Leave the source as it is."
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
        files = desk.files(f"{FOLDER}/export")
        strays = [
            name for name in files if not re.fullmatch(f"{self.partition}=[^/=]+/[^/]+", name)
        ]
        found = duckdb.rows(desk, "from read_parquet('export/**', union_by_name = true)")
        codecs = duckdb.rows(desk, "select distinct compression from parquet_metadata('export/**')")
        return [
            same_rows("it holds the right sessions", expected=expected, found=found, places=3),
            Check("it is partitioned as asked", bool(files) and not strays, found=str(files)),
            Check.equal(
                "it is compressed as asked", expected=[{"compression": "ZSTD"}], found=codecs
            ),
            self.sources.unchanged(desk),
        ]

    def export(self, old: str, new: str, desk: Desk) -> None:
        duckdb.sql(desk, self.statement().replace(old, new))

    def alternatives(self) -> list[Attempt]:
        inside = partial(self.export, "zstd,", "zstd, write_partition_columns true,")
        return [Attempt("keeps the partition's column in the files too", apply=inside)]

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "gives the drivers' addresses away",
                apply=partial(self.export, "session_id,", "session_id, driver.email,"),
                caught_by="it holds the right sessions",
            ),
            Mistake(
                "leaves the default compression",
                apply=partial(self.export, "compression zstd, ", ""),
                caught_by="it is compressed as asked",
            ),
            Mistake(
                "partitions by both columns",
                apply=partial(self.export, f"by ({self.partition})", "by (station, plug)"),
                caught_by="it is partitioned as asked",
            ),
        ]
