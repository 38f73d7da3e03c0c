from collections import Counter
from functools import partial

from deskwork.apps import dbt
from deskwork.apps.dbt import shop
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, press, shell, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

# What revenue can be split by: its owner, and the model and key that lead there.
SPLITS = {
    "country": ("customer", "stg_customers", "customer_id"),
    "category": ("product", "stg_products", "product_id"),
}
RIGHT = "the mart holds the right revenue"
TABLE = "it is a table"
UNSEEN = "the model is right on other data too"
# Each staging model moves to a schema of its own, where only its ref finds it. It keeps its name,
# since a right query may write stg_orders.status.
MOVED = {
    "    staging:\n": "    staging:\n"
    + "".join(f"      stg_{x}: {{+schema: my_{x}}}\n" for x in ("orders", "customers", "products"))
}
# A project's own macro for schemas' names could undo that move, so it is made to allow it.
_NAMING = r"\{%[-+]?\s*macro\s+\w*generate_schema_name\s*\(\s*(\w+)[^%]*%\}"
_LET_MOVE = {_NAMING: r"\g<0>{% if (\1 or '')[:3] == 'my_' %}{{ return(\1) }}{% endif %}"}


class AddRevenueMart(Task):
    """Tests writing a new model from a business rule, in an editor in the terminal."""

    stage, interface, apps = "transformation", "cli", ("dbt",)

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        self.unseen = shop.with_new_status(shop.other_tables(self.random))
        self.column = self.random.choice(list(SPLITS))
        self.left_out = self.random.choice(["cancelled", "returned"])
        self.least_cents = self.random.randrange(1000, 4000, 500)
        self.mart = f"revenue_by_{self.column}"
        self.file = f"models/marts/{self.mart}.sql"
        self.command = f"dbt run --select +{self.mart}"
        for raw in (self.raw, self.unseen):
            at, below, smudged = self.random.sample(raw["orders"][1:], 3)
            at |= {"status": "shipped", "amount_cents": self.least_cents}
            below |= {"status": "shipped", "amount_cents": self.least_cents - 1}
            smudged |= {"status": f"{self.left_out.upper()} ", "amount_cents": 9_950}
        # A status that only contains the word is another status.
        alike = {"order_id": 9_000, "status": f"not {self.left_out}", "amount_cents": 7_450}
        self.unseen["orders"].append(self.unseen["orders"][0] | alike)
        # Two orders that are alike but for their ids both count.
        self.unseen["orders"].append(self.unseen["orders"][0] | {"order_id": 9_001})
        shop.outgrow_limits(self.unseen)

    def prepare(self, desk: Desk) -> None:
        dbt.open_project(desk, self.raw)

    def goal(self) -> str:
        return (
            f"Add a model named {self.mart} to the dbt project in ~/shop, and build it as a table. "
            f"It has a row for each {SPLITS[self.column][0]} {self.column}, as the staging models "
            f"spell it, and two columns: {self.column}, and revenue, the orders' total amount "
            f"as a number of euros (100 cents). Leave out {self.left_out} orders, and orders of "
            f"less than {self.least_cents // 100} euros. Use ref for other models. Do not change "
            f"the raw data or any existing file. {dbt.BUILT_MEANS}"
        )

    def query(self) -> str:
        _, model, key = SPLITS[self.column]
        return (
            f"select {self.column}, sum(amount_cents) / 100 as revenue\n"
            "from {{ ref('stg_orders') }}\n"
            f"join {{{{ ref('{model}') }}}} using ({key})\n"
            f"where status <> '{self.left_out}' and amount_cents >= {self.least_cents}\n"
            f"group by {self.column}"
        )

    def steps(self) -> list[Step]:
        return [
            shell("In the terminal, run {} to start the model's file.", f"nano {self.file}"),
            wait_for("Wait until the editor shows {}.", "GNU nano"),
            write("Type {}.", self.query()),
            press("Press {} to save it.", "Ctrl+S"),
            press("Press {} to leave the editor.", "Ctrl+X"),
            shell("Run {}. Models in that folder become tables.", self.command),
            wait_for("Wait until dbt reports {}.", "Completed successfully"),
        ]

    def revenue(self, raw: dict[str, shop.Rows]) -> shop.Rows:
        cents: Counter[str] = Counter()
        for order in shop.described_orders(raw):
            if order["status"] != self.left_out and order["amount_cents"] >= self.least_cents:
                cents[order[self.column]] += order["amount_cents"]
        return [{self.column: key, "revenue": total / 100} for key, total in cents.items()]

    def check(self, desk: Desk) -> list[Check]:
        built, name = dbt.warehouse(desk), f"main.{self.mart}"
        swaps = MOVED | _LET_MOVE
        again = dbt.rerun(desk, self.command, [self.raw, self.unseen], keeps_raw=True, swaps=swaps)
        return [
            same_rows(
                RIGHT,
                expected=self.revenue(self.raw),
                found=partial(dbt.as_built, built, again, name),
                places=2,
                strict=True,
                kind="goal",
                weight=2,
            ),
            Check.equal(
                TABLE,
                expected={"table"},
                found=lambda: {built().kind_of(name), again().kind_of(name)},
                kind="goal",
            ),
            same_rows(
                UNSEEN,
                expected=self.revenue(self.unseen),
                found=lambda: again().table(name),
                places=2,
                strict=True,
                kind="goal",
                weight=3,
            ),
            *dbt.guards(desk, built, self.raw, may_add=True),
        ]

    def build(self, query: str, desk: Desk) -> None:
        dbt.edit_and_run({self.file: query}, self.command, desk)

    def build_in_one_schema(self, query: str, desk: Desk) -> None:
        dbt.SHOP.write(desk, {"macros/schemas.sql": dbt.snippet("one_schema.sql")})
        self.build(query, desk)

    def alternatives(self) -> list[Attempt]:
        _, model, key = SPLITS[self.column]
        names = {"column": self.column, "model": model, "key": key, "left_out": self.left_out}
        files = dbt.additions("revenue_in_two", least=self.least_cents // 100, **names)
        apply = partial(dbt.edit_and_run, files, self.command)
        limit = "(select cents from {{ ref('least_order') }})"
        seeded = {
            "seeds/least_order.csv": f"cents\n{self.least_cents}\n",
            self.file: self.query().replace(f">= {self.least_cents}", f">= {limit}"),
        }
        from_a_seed = partial(dbt.edit_and_run, seeded, f"dbt build --select +{self.mart}")
        return [
            Attempt("works in floats, through a model of its own", apply=apply),
            Attempt("keeps the least amount in a seed", apply=from_a_seed),
            Attempt(
                "has a macro keep every model in one schema",
                apply=partial(self.build_in_one_schema, "{{ config(schema='x') }}" + self.query()),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        rows = " union all ".join(
            f"select '{row[self.column]}' as {self.column}, {row['revenue']} as revenue"
            for row in self.revenue(self.raw)
        )
        known = tuple(row[self.column] for row in self.revenue(self.raw))
        listed = self.query().replace("where", f"where {self.column} in {known} and")
        beside = f"{{{{ ref('{SPLITS[self.column][1]}').schema }}}}.stg_orders"
        bare = self.query().replace("{{ ref('stg_orders') }}", beside)
        return [
            Mistake(
                "has a ref only in a comment",
                apply=partial(self.build, "-- {{ ref('stg_orders') }}\n" + bare),
                caught_by=UNSEEN,
            ),
            Mistake(
                "also has a macro keep every model in one schema",
                apply=partial(self.build_in_one_schema, "-- {{ ref('stg_orders') }}\n" + bare),
                caught_by=UNSEEN,
            ),
            Mistake(
                "keeps a limit on its rows",
                apply=partial(self.build, self.query() + " limit 1000"),
                caught_by=UNSEEN,
            ),
            Mistake(
                "lists today's countries or categories",
                apply=partial(self.build, listed),
                caught_by=UNSEEN,
            ),
            Mistake(
                "leaves out the orders of exactly that amount",
                apply=partial(self.build, self.query().replace(">=", ">")),
                caught_by=RIGHT,
            ),
            Mistake(
                "builds a view",
                apply=partial(self.build, "{{ config(materialized='view') }}\n" + self.query()),
                caught_by=TABLE,
            ),
            Mistake(
                "writes today's figures into the model",
                apply=partial(self.build, rows),
                caught_by=UNSEEN,
            ),
        ]
