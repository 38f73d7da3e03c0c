import json
from datetime import timedelta
from functools import partial
from typing import Any

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import shop
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, press, write
from deskwork.core.task import Attempt, Mistake, Task

MODEL = "models/marts/fct_orders.sql"
BUILD = "dbt run --select fct_orders"
BUILT = "fct_orders is built"
LATER = "a later run takes in just the new and changed orders"


class MakeModelIncremental(Task):
    """Tests incremental models: the checker feeds a copy of the project two loads in a row."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw = shop.resend_orders(self.random, shop.raw_tables(self.random))
        unseen = shop.with_new_status(shop.other_tables(self.random))
        self.first = shop.resend_orders(self.random, unseen)
        self.key = self.random.choice(["order_key", "order_no", "order_ref", "order_number"])
        self.stamp = self.random.choice(["synced_at", "received_at", "arrived_at", "landed_at"])
        self.added = dbt.additions("incremental", key=self.key, stamp=self.stamp)
        self.config = dbt.snippet("incremental_config.sql", key=self.key)
        self.filter = dbt.snippet("incremental_filter.sql", stamp=self.stamp)
        self.newest = max(order["loaded_at"] for order in self.first["orders"])
        resent = self.random.sample(shop.newest(self.first["orders"]), 20)
        # Half are changes and half are new orders that arrive late, all with old order dates.
        self.arrivals = [
            order | {
                "order_id": order["order_id"] + 5000 * (number % 2),
                "ordered_on": order["ordered_on"] - timedelta(days=1),
                "status": "Returned" if number % 3 else "On hold ",
                "amount_cents": order["amount_cents"] + 100,
                "loaded_at": self.newest + timedelta(hours=number, seconds=1),
            }
            for number, order in enumerate(resent)
        ]  # fmt: skip
        # A free order and a refund, which a filter on the amount would drop.
        self.arrivals[1]["amount_cents"], self.arrivals[2]["amount_cents"] = 0, -1250
        # One comes twice between two runs.
        again = {"amount_cents": 1, "loaded_at": self.newest + timedelta(days=2)}
        self.arrivals.insert(0, self.arrivals[-1] | again)
        # One is ten years old, so that matching only the recent rows doubles it.
        age = timedelta(days=3650)
        aged: dict[str, Any] = resent[0] | {"order_id": 17}
        aged |= {column: aged[column] - age for column in ("ordered_on", "loaded_at")}
        self.first["orders"].append(aged)
        self.arrivals.append(aged | again)
        # Each of the two runs meets more orders than a LIMIT that is left from exploring.
        self.first["orders"] += [resent[0] | {"order_id": 20_000 + n} for n in range(1000)]
        self.arrivals += [self.arrivals[4] | {"order_id": 30_000 + n} for n in range(1000)]
        # Spoilt amounts are like any others, so that no filter can tell them.
        self.surcharges = [self.random.randint(1, 500) for _ in self.first["orders"]]

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw, self.added)

    def goal(self) -> str:
        return (
            "In the dbt project in ~/shop, fct_orders is built from scratch on every run. Make its "
            "materialization incremental, with the same columns: a later run must take in the raw "
            "rows that were loaded after the newest one it holds, and none that were loaded before "
            "it. An order that is sent again must replace its old row. The warehouse must end with "
            "the table that either version of the model would build. Change no raw data, and "
            "nothing in the existing files but that model and its own settings in dbt_project.yml."
        )

    def steps(self) -> list[Step]:
        return [
            *vscode.open_file(MODEL),
            *vscode.go_to_line(MODEL, 14),
            write("Type {}.", self.filter),
            press("Press {} to go to the top of the file.", "Ctrl+Home"),
            write("Type {}.", self.config),
            vscode.save(),
            *dbt.run_in_vscode(BUILD),
        ]

    def facts(self, orders: shop.Rows) -> shop.Rows:
        return [
            {
                column: shop.staged(order)[column]
                for column in ("ordered_on", "status", "amount_cents")
            }
            | {self.key: order["order_id"], self.stamp: order["loaded_at"]}
            for order in shop.newest(orders)
        ]

    def second_load(self) -> shop.Rows:
        """The old rows are spoilt and one is slipped in, which shows if a run reads them again."""
        old = self.first["orders"]
        spoilt = [
            o | {"amount_cents": o["amount_cents"] + extra} if o["loaded_at"] < self.newest else o
            for o, extra in zip(old, self.surcharges, strict=True)
        ]
        next_id = max(order["order_id"] for order in old) + 1
        slipped_in = old[0] | {"order_id": next_id, "loaded_at": self.newest - timedelta(seconds=1)}
        return [*spoilt, slipped_in, *self.arrivals]

    def check(self, desk: Desk) -> list[Check]:
        built, name = dbt.warehouse(desk), "main.fct_orders"
        loads: list[dbt.Tables] = [self.first, {"orders": self.second_load()}]
        again = dbt.rerun(desk, "dbt run --select +fct_orders", loads, self.added, keeps_raw=True)
        later = self.facts(self.first["orders"] + self.arrivals)

        def table() -> list[Row]:
            built().built_as(name, "table")
            return built().typed_like(name, later)

        def after_two_runs() -> list[Row]:
            rows = again().typed_like(name, later)
            _require_incremental(desk)
            return rows

        return [
            same_rows(
                BUILT,
                expected=self.facts(self.raw["orders"]),
                found=table,
                strict=True,
                kind="goal",
            ),
            same_rows(
                LATER,
                expected=later,
                found=after_two_runs,
                strict=True,
                kind="goal",
                weight=4,
            ),
            *dbt.guards(desk, built, self.raw, self.added, but=[MODEL, dbt.SETTINGS], may_add=True),
            dbt.settings_guard(desk, "fct_orders"),
        ]

    def filtered(self, config: str, where: str) -> str:
        return config + self.added[MODEL].replace("qualify", f"{where}qualify")

    def build(self, config: str, where: str, desk: Desk) -> None:
        dbt.edit_and_run({MODEL: self.filtered(config, where)}, BUILD, desk)

    def mistakes(self) -> list[Mistake]:
        keyless = self.config.replace(f", unique_key='{self.key}'", "")
        merging = "incremental_strategy='merge', merge_exclude_columns=['amount_cents'], "
        in_part = self.config.replace("unique_key", f"{merging}unique_key")
        by_day = self.filter.replace(" > ", "::date >= ").replace(") from", ")::date from")
        paid = self.filter.replace("where ", "where amount_cents > 0 and ")
        limited = {MODEL: self.filtered(self.config, self.filter) + "limit 1000"}
        every_mart = {
            dbt.SETTINGS: dbt.FILES[dbt.SETTINGS].replace("table", "incremental"),
            MODEL: self.filtered(self.config, self.filter),
        }
        unbuilt = partial(dbt.SHOP.write, files={MODEL: every_mart[MODEL]})
        recent = f"DBT_INTERNAL_DEST.ordered_on > DBT_INTERNAL_SOURCE.{self.stamp}::date - 730"
        window = f"incremental_strategy='merge', incremental_predicates=['{recent}'], "
        windowed = self.config.replace("unique_key", f"{window}unique_key")
        own_copy = self.filter.replace("is_incremental()", "execute and load_relation(this)")
        own_copy = own_copy.replace("{% endif", "union all from {{ this }}\n{% endif")
        rebuilt = self.added[MODEL].replace("'orders') }}\n", "'orders') }}\n" + own_copy)
        namesake = {"analyses/fct_orders.sql": f"{self.config}select 1"}
        return [
            Mistake("never builds it", apply=unbuilt, caught_by=BUILT),
            Mistake(
                "replaces only the last two years' orders",
                apply=partial(self.build, windowed, self.filter),
                caught_by=LATER,
            ),
            Mistake(
                "rebuilds a plain table from its own old rows",
                apply=partial(dbt.edit_and_run, {MODEL: rebuilt}, BUILD),
                caught_by=LATER,
            ),
            Mistake(
                "makes only an analysis of that name incremental",
                apply=partial(dbt.edit_and_run, {MODEL: rebuilt} | namesake, BUILD),
                caught_by=LATER,
            ),
            Mistake(
                "gives no key", apply=partial(self.build, keyless, self.filter), caught_by=LATER
            ),
            Mistake(
                "updates only some columns",
                apply=partial(self.build, in_part, self.filter),
                caught_by=LATER,
            ),
            Mistake(
                "reads the last day again",
                apply=partial(self.build, self.config, by_day),
                caught_by=LATER,
            ),
            Mistake(
                "takes in only orders with an amount above zero",
                apply=partial(self.build, self.config, paid),
                caught_by=LATER,
            ),
            Mistake(
                "keeps a limit on its rows",
                apply=partial(dbt.edit_and_run, limited, BUILD),
                caught_by=LATER,
            ),
            Mistake(
                "makes every mart incremental",
                apply=partial(dbt.edit_and_run, every_mart, BUILD),
                caught_by=dbt.SETTINGS_UNCHANGED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        settings = dbt.snippet("incremental_settings.yml", key=self.key)
        files = {
            dbt.SETTINGS: dbt.FILES[dbt.SETTINGS] + settings,
            MODEL: self.filtered("", self.filter.replace(" > ", " >= ")),
        }
        apply = partial(dbt.edit_and_run, files, BUILD)
        return [Attempt("merges from the newest row on, as set in dbt_project.yml", apply=apply)]


def _require_incremental(desk: Desk) -> None:
    """A plain table that reads its own old rows gives the same result, so ask dbt what it is."""
    with dbt.SHOP.trial(desk) as trial:
        dbt.SHOP.run(trial, ["dbt", "parse"])
        manifest = trial.read_text(f"{dbt.PROJECT}/target/manifest.json")
    try:
        # An analysis may have the model's name, and settings of its own.
        nodes = (n for n in json.loads(manifest)["nodes"].values() if n["resource_type"] == "model")
        kinds = [node["config"]["materialized"] for node in nodes if node["name"] == "fct_orders"]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnreadableError(f"dbt's manifest cannot be read: {error!r}") from None
    if "incremental" not in kinds:
        raise UnreadableError(f"fct_orders is materialized as {kinds}, and not as incremental")
