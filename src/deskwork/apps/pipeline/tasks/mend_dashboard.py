import re
from collections import Counter
from functools import partial
from random import Random
from typing import Any

from deskwork.apps import dbt, rt, superset
from deskwork.apps.dbt import shop
from deskwork.apps.pipeline import browser_tab, in_terminal, source
from deskwork.apps.pipeline.ticket_task import ALONE, TicketTask
from deskwork.apps.rt.moves import read_history, reply_and_resolve
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, shell, wait_for
from deskwork.core.task import Attempt, Mistake

MODELS = ("category_sales", "category_takings", "sales_by_category")
CHART, METRIC = "Revenue by category", "SUM(revenue)"
SHOWN, GENERAL = "the chart shows the right revenue", "the model is right on other data too"
OTHER_TABLES = "the other tables are unchanged"


def revenue(raw: dict[str, shop.Rows]) -> dict[str, float]:
    cents: Counter[str] = Counter()
    for order in shop.described_orders(raw):
        if order["status"] not in ("cancelled", "returned"):
            cents[order["category"]] += order["amount_cents"]
    return {category: total / 100 for category, total in cents.items()}


class MendDashboard(TicketTask):
    """Tests tracing a wrong figure from a dashboard to one of two like models, and mending it."""

    interface, apps = "cli+gui", ("dbt", "superset", "rt")

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        self.model, self.twin = self.random.sample(MODELS, 2)
        self.left_out, self.counted = self.random.sample(["cancelled", "returned"], 2)
        self.path = f"models/marts/{self.model}.sql"
        flawed = source("category_revenue.sql", left_out=f"'{self.left_out}'")
        self.added = {self.path: flawed, f"models/marts/{self.twin}.sql": flawed}
        self.category, self.figure = self.random.choice(sorted(revenue(self.raw).items()))
        self.file_ticket(
            "Reporting",
            "Trading dashboard disagrees with the ledger",
            "Revenue on the Trading dashboard is higher than ours in every category. In Finance we "
            "count every order, whatever its status, unless it is cancelled or returned. "
            f"What is the true figure for {self.category}?",
        )

    def prepare(self, desk: Desk) -> None:
        superset.start(desk)
        rt.start(desk, self.tickets)
        dbt.write_project(desk, self.raw, self.added)
        dbt.dbt(desk, "run")
        self.built = dbt.Warehouse.of(desk)
        address = superset.duckdb_address(f"{dbt.PROJECT}/warehouse.duckdb")
        dataset = superset.add_dataset(
            desk, superset.add_database(desk, "Shop", address), self.model
        )
        looks = {"column_config": {METRIC: {"d3NumberFormat": ".2f"}}}
        chart = superset.Chart(CHART, "table", ["category"], [METRIC], looks=looks)
        self.chart = superset.add_chart(desk, dataset, chart)
        superset.add_dashboard(desk, "Trading", [[self.chart]])
        self.before = superset.Contents.of(desk)
        superset.open_page(desk, "/chart/list/", shows=CHART)
        self.show_ticket(desk)

    def goal(self) -> str:
        return (
            f"Ticket #{self.ticket.id} in Request Tracker says that a Superset dashboard is wrong. "
            f"Find the model behind it in the dbt project ~/{dbt.PROJECT}, and mend it for "
            "future orders too. Its table must be as dbt now builds it. Other teams rely on the "
            "other models as they are. "
        ) + self.closing(f"the figure that they ask for, to the cent, {ALONE}")

    def steps(self) -> list[Step]:
        mend = f"sed -i \"s/'{self.left_out}'/&, '{self.counted}'/\" {self.path}"
        return [
            read_history(),
            browser_tab(0, "Superset"),
            wait_for(f'See that the dataset of the chart "{CHART}" is {{}}.', self.model),
            *in_terminal(
                shell("Read that model with {}.", f"cd {dbt.PROJECT} && cat {self.path}"),
                shell(f"Leave {self.counted} orders out too, with {{}}.", mend),
                shell("Rebuild it with {}.", f"dbt run --select {self.model}"),
                wait_for("Wait until dbt prints {}.", "Completed successfully"),
            ),
            click('Click the "Trading" link in the chart\'s row.', Find("link", "Trading")),
            wait_for(
                f"Wait until the dashboard shows {{}} for {self.category}.", f"{self.figure:.2f}"
            ),
            browser_tab(1, "Request Tracker"),
            *reply_and_resolve(f"It is mended. The true figure is {self.figure:.2f}."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        built, table = dbt.warehouse(desk), f"main.{self.model}"
        randoms = [Random(f"{self.id}:{self.seed}:other:{n}") for n in (1, 2)]
        unseen = [shop.with_new_status(shop.other_tables(random)) for random in randoms]
        # A refund, which a filter on the amount would drop, and more rows than a stray LIMIT.
        shop.outgrow_limits(unseen[-1])[0]["amount_cents"] = -1250
        rerun = dbt.rerun(
            desk, f"dbt run --select +{self.model}", unseen, self.added, keeps_raw=True
        )

        def is_as_built(name: str) -> bool:
            if not self.built.kind_of(name) == built().kind_of(name) != "missing":
                return False
            if self.built.definitions.get(name) != built().definitions.get(name):
                return False
            old, new = self.built.table(name), built().table(name)
            return same_rows(name, expected=old, found=new, strict=True).passed

        def shown() -> Any:
            dbt.as_built(built, rerun, table)
            return superset.chart_data(desk, self.chart)

        def rebuilt() -> list[Row]:
            """A run builds the model and what it refers to. Only a hook writes another mart."""
            referred = re.findall(r"ref\s*\([^)]*\)", desk.read_text(f"{dbt.PROJECT}/{self.path}"))
            for name in sorted(self.built.rows.keys() & rerun().rows.keys() - {table}):
                is_mart = not name.startswith(("raw.", "main.stg_"))
                if is_mart and name.removeprefix("main.") not in "".join(referred):
                    raise UnreadableError(f"building {self.model} also writes {name}")
            return rerun().table(table)

        def changed() -> list[str]:
            return [
                n for n in sorted({*self.built.rows, *built().rows} - {table}) if not is_as_built(n)
            ]

        return [
            superset.same_values(
                SHOWN,
                expected=revenue(self.raw).items(),
                found=shown,
                strict=True,
                kind="goal",
                weight=2,
            ),
            same_rows(
                GENERAL,
                expected=[
                    {"category": c, "revenue": total} for c, total in revenue(unseen[-1]).items()
                ],
                found=rebuilt,
                places=2,
                strict=True,
                kind="goal",
                weight=3,
            ),
            *self.number_checks(desk, self.figure, alone=True),
            *dbt.guards(desk, built, self.raw, self.added, but=[self.path]),
            Check.equal(OTHER_TABLES, expected=[], found=changed, kind="guard"),
            self.before.unchanged(desk),
        ]

    def mend(self, desk: Desk) -> None:
        """Add a second condition, where the reference lengthens the list."""
        second = f"and status <> '{self.counted}'\ngroup by"
        desk.write(f"{dbt.PROJECT}/{self.path}", self.added[self.path].replace("group by", second))
        self.answer_politely(desk, f"For {self.category} it is EUR{self.figure:,.2f}.")

    def mistakes(self) -> list[Mistake]:
        def patch(table: str, desk: Desk) -> None:
            update = f"update {table} set revenue = {{1}} where category = '{{0}}';"
            dbt.sql(desk, "".join(update.format(*row) for row in revenue(self.raw).items()))
            self.answer_ticket(desk, f"{self.figure:.2f}")

        def list_statuses(desk: Desk) -> None:
            listed = source("category_revenue.sql", left_out="'placed', 'shipped', 'delivered'")
            files = {self.path: listed.replace("not in", "in")}
            dbt.edit_and_run(files, f"dbt run --select {self.model}", desk)
            self.answer_ticket(desk, f"{self.figure:.2f}")

        def mend_with(old: str, new: str, desk: Desk) -> None:
            self.mend(desk)
            text = desk.read_text(f"{dbt.PROJECT}/{self.path}").replace(old, new, 1)
            # The twin is built last, which undoes what a hook has done to it.
            dbt.edit_and_run({self.path: text}, f"dbt run --select {self.model}", desk)
            dbt.dbt(desk, "run", "--select", self.twin)

        hook = f"create or replace table main.{self.twin} as from main.{self.model}"
        hooked = partial(mend_with, "select", f"{{{{ config(post_hook='{hook}') }}}}\nselect")
        paid = partial(mend_with, "where", "where amount_cents > 0 and")
        return [
            Mistake(
                "has a hook overwrite the other model's table", apply=hooked, caught_by=GENERAL
            ),
            Mistake("drops refunds", apply=paid, caught_by=GENERAL),
            Mistake("lists today's other statuses", apply=list_statuses, caught_by=GENERAL),
            Mistake("does not rebuild", apply=self.mend, caught_by=SHOWN),
            Mistake(
                "patches the table by hand", apply=partial(patch, self.model), caught_by=GENERAL
            ),
            Mistake(
                "patches the other model's table",
                apply=partial(patch, self.twin),
                caught_by=OTHER_TABLES,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def rebuild_all(desk: Desk) -> None:
            self.mend(desk)
            dbt.dbt(desk, "run")

        return [Attempt("adds a second condition, and runs every model", apply=rebuild_all)]
