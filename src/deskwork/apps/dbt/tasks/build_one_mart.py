from collections import Counter

from deskwork.apps.dbt import Warehouse, dbt, open_project, project_is_unchanged, shop, sql
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

# What each mart groups by, and the staging models that it reads.
UPSTREAM = {
    "country": ["stg_customers", "stg_orders"],
    "category": ["stg_orders", "stg_products"],
    "status": ["stg_orders"],
}


class BuildOneMart(Task):
    """Tests dbt's graph selection: one model with its ancestors, and nothing else."""

    stage, interface, apps = "transformation", "cli", ("dbt",)

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        self.column = self.random.choice(list(UPSTREAM))
        self.mart = f"orders_by_{self.column}"

    def prepare(self, desk: Desk) -> None:
        open_project(desk, self.raw)

    def goal(self) -> str:
        return (
            f"The dbt project in ~/shop has never been run. Build {self.mart} and the models that "
            "it depends on, but no other model. Change no file and no raw data."
        )

    def steps(self) -> list[Step]:
        return [
            shell(
                "In the terminal, run {}. The plus sign adds every model that the mart depends on.",
                f"dbt run --select +{self.mart}",
            ),
            wait_for("Wait until dbt reports {}.", "Completed successfully"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        warehouse = Warehouse.of(desk)
        counts = Counter(order[self.column] for order in shop.described_orders(self.raw))
        return [
            same_rows(
                "the mart holds the right counts",
                expected=[{self.column: key, "orders": count} for key, count in counts.items()],
                found=warehouse.rows.get(f"main.{self.mart}"),
            ),
            Check.equal(
                "just the mart and its ancestors are built",
                expected=sorted(f"main.{model}" for model in [self.mart, *UPSTREAM[self.column]]),
                found=sorted(name for name in warehouse.rows if not name.startswith("raw.")),
            ),
            same_rows(
                "stg_orders is as its model makes it",
                expected=map(shop.staged, self.raw["orders"]),
                found=warehouse.rows.get("main.stg_orders")
                if "main.stg_orders" in warehouse.views
                else None,
            ),
            warehouse.raw_is_unchanged(self.raw),
            project_is_unchanged(desk),
        ]

    def mistakes(self) -> list[Mistake]:
        def fake_the_mart(desk: Desk) -> None:
            dbt(desk, "run", "--select", *UPSTREAM[self.column])
            sql(desk, f"create table {self.mart} as select 'x' as {self.column}, 1 as orders")

        return [
            Mistake(
                "builds the whole project",
                apply=lambda desk: dbt(desk, "run"),
                caught_by="just the mart and its ancestors are built",
            ),
            Mistake(
                "makes a table with the right names and junk rows",
                apply=fake_the_mart,
                caught_by="the mart holds the right counts",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        models = [*UPSTREAM[self.column], self.mart]
        return [Attempt("lists the models", apply=lambda desk: dbt(desk, "build", "-s", *models))]
