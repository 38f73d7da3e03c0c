import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from deskwork.apps import airbyte
from deskwork.apps.airbyte import CONNECTORS, RUN, SCRIPT, SYNCED
from deskwork.apps.projects import Contents, once
from deskwork.apps.tables import Row, same_rows, with_types
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

PROGRAMS = "/opt/source-faker/bin"
CONNECTOR = f"{PROGRAMS}/source-faker"
READER = Path(__file__).parents[1] / "scripts" / "read_faker.py"
TIMES = ("created_at", "updated_at")
# What PyAirbyte makes of the connector's schemas. Every other column is a VARCHAR.
TYPES = {
    **dict.fromkeys(("id", "age", "weight", "year"), "BIGINT"),
    **dict.fromkeys((*TIMES, airbyte.EXTRACTED_AT), "TIMESTAMP"),
    **dict.fromkeys(("address", "_airbyte_meta"), "JSON"),
    "price": "DECIMAL(38,9)",
}
CHOSEN = "no other stream is in the warehouse"


class SyncChosenStreams(Task):
    """Tests setting up a connection: a connector's settings, its streams and a destination."""

    stage, interface, apps = "ingestion", "cli", ("airbyte",)

    def draw(self) -> None:
        # Not purchases, which depend on the clock as well as on the seed.
        self.stream = "users"
        self.schema = self.random.choice(["demo", "sandbox", "sample_shop"])
        self.config = {"count": self.random.randint(30, 90), "seed": self.random.randint(100, 999)}
        names = {"connector": CONNECTOR, "stream": self.stream, "schema": self.schema}
        self.script = airbyte.snippet("sync_faker.txt", **names, **self.config)

    def prepare(self, desk: Desk) -> None:
        desk.run(["mkdir", CONNECTORS.folder])
        desk.open_terminal(CONNECTORS.folder)

    def goal(self) -> str:
        return (
            f"With PyAirbyte, sync the streams {self.stream} and products, and no other, from "
            f"Airbyte's sample-data connector, {CONNECTOR}, into the schema {self.schema} of the "
            f"DuckDB file ~/connectors/warehouse.duckdb. Have it make up {self.config['count']} "
            f"users from the seed {self.config['seed']}, with a single worker so that the data can "
            "be made again. Keep the tables as PyAirbyte writes them, and leave no other data in "
            f"that file, nor the saved state of another stream. {airbyte.SYNCED_MEANS}"
        )

    def steps(self) -> list[Step]:
        return [
            shell("In the terminal, run {} to list the connector's settings.", f"{CONNECTOR} spec"),
            wait_for("Wait until it prints them, up to {}.", "parallelism"),
            shell("Write the script by running {}.", f"cat > {SCRIPT} <<'END'\n{self.script}END"),
            shell("Run {}.", RUN),
            wait_for("Wait until PyAirbyte reports {}.", SYNCED),
        ]

    def records(self, desk: Desk, year: int | None = None) -> dict[str, list[Row]]:
        """What the connector itself gives for this configuration, in that year or in this one."""
        config = json.dumps({**self.config, "parallelism": 1, "year": year})
        reader = [f"{PROGRAMS}/python", "-I", "-c", READER.read_text()]
        return dict(json.loads(desk.run([*reader, config, self.stream, "products"]).stdout))

    def check(self, desk: Desk) -> list[Check]:
        contents = once(lambda: CONNECTORS.contents(desk))
        records = cache(partial(self.records, desk))
        streams = (self.stream, "products")
        tables = {f"{self.schema}.{stream}" for stream in streams}

        def holds(stream: str) -> Check:
            name = f"{stream} holds the records of that configuration"
            table = f"{self.schema}.{stream}"
            try:
                found = airbyte.synced(contents(), table)
                _require_types(contents(), table)
                year = year_of_sync(contents().table(table))
            except UnreadableError as error:  # That spares the time of making the records.
                return Check(name, False, "the connector's records", str(error), "goal")
            made = with_types(records(year)[stream], dict.fromkeys(TIMES, "timestamp"))
            expected, held = ([steady(stream, row) for row in rows] for rows in (made, found))
            return same_rows(name, expected=expected, found=held, strict=True, kind="goal")

        def others() -> list[str]:
            filled = {name for name, rows in contents().rows.items() if rows}
            # An empty table shows no sync, but the state from which a later one resumes does.
            states = {
                f"the state of {row.get('stream_name')} in {name}"
                for name in filled
                if name.endswith("._airbyte_state")
                for row in contents().rows[name]
                if row.get("stream_name") not in streams
            }
            return sorted((filled - tables) & airbyte.data_tables(contents())) + sorted(states)

        return [*map(holds, streams), Check.equal(CHOSEN, expected=[], found=others, kind="guard")]

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        airbyte.edit_and_run({SCRIPT: self.script.replace(old, new)}, desk)

    def mistakes(self) -> list[Mistake]:
        chosen = f'["{self.stream}", "products"]'

        def sync_and(statement: str, desk: Desk, streams: str = chosen) -> None:
            ending = f"import duckdb\nduckdb.connect('warehouse.duckdb').sql('{statement}')"
            self.run_with(chosen, streams, desk)
            desk.run(["python", "-c", ending], cwd=CONNECTORS.folder)

        table = f"{self.schema}.products"
        hide_a_copy = partial(sync_and, f"create table main._airbyte_state as from {table}")
        every_stream = partial(self.run_with, chosen, '"*"')
        emptied = partial(sync_and, f"delete from {self.schema}.purchases", streams='"*"')
        unseeded = partial(self.run_with, f'"seed": {self.config["seed"]}, ', "")
        return [
            Mistake(
                "names a copy like PyAirbyte's own tables", apply=hide_a_copy, caught_by=CHOSEN
            ),
            Mistake(
                "alters the times at which the users were created",
                apply=partial(sync_and, f"update {self.schema}.users set created_at = updated_at"),
                caught_by=f"{self.stream} holds the records of that configuration",
            ),
            Mistake(
                "turns the prices into floats",
                apply=partial(sync_and, f"alter table {table} alter price type double"),
                caught_by="products holds the records of that configuration",
            ),
            Mistake("syncs every stream", apply=every_stream, caught_by=CHOSEN),
            Mistake("syncs every stream, and empties one", apply=emptied, caught_by=CHOSEN),
            Mistake(
                "gives no seed",
                apply=unseeded,
                caught_by=f"{self.stream} holds the records of that configuration",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        *start, read = self.script.splitlines(keepends=True)
        each = read.replace("))", "), streams=[stream], write_strategy='replace')")
        script = "".join([*start, f"for stream in ['products', '{self.stream}']:\n    {each}"])
        apply = partial(airbyte.edit_and_run, {SCRIPT: script})
        return [Attempt("syncs one stream at a time, and replaces", apply=apply)]


def _require_types(contents: Contents, table: str) -> None:
    """Equal values do not show that a column was given another type after the sync."""
    for column, kind in contents.types.get(table, {}).items():
        if kind != (written := TYPES.get(column, "VARCHAR")):
            raise UnreadableError(f"{table}.{column} should be a {written}, and is a {kind}")


def year_of_sync(rows: Sequence[Row]) -> int | None:
    """The connector gives each record, as `updated_at`, the whole second in which it is made."""
    years = set()
    for row in rows:
        made = row.get("updated_at")
        is_timely = airbyte.follows(row.get(airbyte.EXTRACTED_AT), made, minutes=1)
        if not isinstance(made, datetime) or made.microsecond or made.year < 2000 or not is_timely:
            raise UnreadableError("updated_at is not the time of the sync")
        years.add(made.year)
    return min(years, default=None)


def steady(stream: str, record: Row) -> Row:
    """Less `updated_at`, which depends on when the sync ran. An address becomes JSON."""

    def compared(column: str, value: object) -> object:
        if column == "address":
            with suppress(ValueError, RecursionError):
                parsed = json.loads(value) if isinstance(value, str) else value
                return json.dumps(parsed, sort_keys=True)
        if isinstance(value, datetime) and column == "updated_at":
            return "any time"
        return value

    return {column: compared(column, value) for column, value in record.items()}
