import json
from functools import partial
from pathlib import Path

from deskwork.apps import airbyte
from deskwork.apps.airbyte import CONNECTORS, RUN, SCRIPT, SYNCED
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Mistake, Task

PROGRAMS = "/opt/source-faker/bin"
CONNECTOR = f"{PROGRAMS}/source-faker"
READER = Path(__file__).parents[1] / "scripts" / "read_faker.py"
# The columns that do not depend on the time of the sync.
STEADY = {"users": ("id", "name", "email", "age"), "purchases": ("id", "user_id", "product_id")}
CHOSEN = "just those streams are in the warehouse"
RECORDS = "the records are those of that configuration"


class SyncChosenStreams(Task):
    """Tests setting up a connection: a connector's settings, its streams and a destination."""

    stage, interface, apps = "ingestion", "cli", ("airbyte",)

    def draw(self) -> None:
        self.stream = self.random.choice([*STEADY])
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
            "be made again. Keep the tables as PyAirbyte writes them."
        )

    def steps(self) -> list[Step]:
        return [
            shell("In the terminal, run {} to list the connector's settings.", f"{CONNECTOR} spec"),
            wait_for("Wait until it prints them, up to {}.", "parallelism"),
            shell("Write the script by running {}.", f"cat > {SCRIPT} <<'END'\n{self.script}END"),
            shell("Run {}.", RUN),
            wait_for("Wait until PyAirbyte reports {}.", SYNCED),
        ]

    def records(self, desk: Desk) -> list[Row]:
        config = json.dumps(self.config | {"parallelism": 1})
        ran = desk.run([f"{PROGRAMS}/python", "-I", "-c", READER.read_text(), self.stream, config])
        return [{name: row[name] for name in STEADY[self.stream]} for row in json.loads(ran.stdout)]

    def check(self, desk: Desk) -> list[Check]:
        contents = CONNECTORS.contents(desk)
        table, products = f"{self.schema}.{self.stream}", f"{self.schema}.products"
        filled = sorted(
            name for name, rows in contents.rows.items() if rows and "._airbyte" not in name
        )
        checks = [Check.equal(CHOSEN, expected=sorted([table, products]), found=filled)]
        if checks[0].passed:
            rows = [*contents.rows[table], *contents.rows[products]]
            checks += [
                same_rows(
                    RECORDS,
                    expected=self.records(desk),
                    found=contents.columns(table, STEADY[self.stream]),
                ),
                same_rows(
                    "there are as many products as users",
                    expected=[{"id": number + 1} for number in range(self.config["count"])],
                    found=contents.columns(products, ["id"]),
                ),
                Check("PyAirbyte wrote them", all(row.get("_airbyte_raw_id") for row in rows)),
            ]
        return checks

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        airbyte.edit_and_run({SCRIPT: self.script.replace(old, new)}, desk)

    def mistakes(self) -> list[Mistake]:
        every_stream = partial(self.run_with, f'["{self.stream}", "products"]', '"*"')
        unseeded = partial(self.run_with, f'"seed": {self.config["seed"]}, ', "")
        return [
            Mistake("syncs every stream", apply=every_stream, caught_by=CHOSEN),
            Mistake("gives no seed", apply=unseeded, caught_by=RECORDS),
        ]
