from functools import partial

from deskwork.apps import dbt
from deskwork.apps.dbt import shop
from deskwork.apps.projects import UNCHANGED, once
from deskwork.apps.tables import Row, same_rows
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
RIGHT = "the mart holds the right counts"
NO_OTHER = "nothing else is built"


class BuildOneMart(Task):
    """Tests dbt's graph selection: one model with its ancestors, and nothing else."""

    stage, interface, apps = "transformation", "cli", ("dbt",)

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        self.column = self.random.choice(list(UPSTREAM))
        self.mart = f"orders_by_{self.column}"
        self.unseen = shop.other_tables(self.random)

    def prepare(self, desk: Desk) -> None:
        dbt.open_project(desk, self.raw)

    def goal(self) -> str:
        return (
            f"The dbt project in ~/shop has never been run. Build {self.mart} and the models that "
            "it depends on. The warehouse must end with no other new table or view. Leave no file "
            "of your own in the project, and change no file and no raw data. "
            f"{dbt.BACKUP_MAY_STAY} {dbt.BUILT_MEANS}"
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
        built, upstream = dbt.warehouse(desk), UPSTREAM[self.column]
        wanted = {f"main.{model}" for model in [self.mart, *upstream]}

        command = ["run", "--select", f"+{self.mart}"]
        again = once(lambda: dbt.Warehouse.after(desk, command, [self.unseen], must_work=True))

        def built_as(model: str, kind: str) -> list[Row]:
            built().built_as(f"main.{model}", kind)
            return dbt.as_built(built, again, f"main.{model}")

        return [
            same_rows(
                RIGHT,
                expected=shop.orders_by(self.column, self.raw),
                found=partial(built_as, self.mart, "table"),
                strict=True,
                kind="goal",
                weight=len(upstream),
            ),
            *(
                same_rows(
                    f"{model} is as its model makes it",
                    expected=shop.staging_models(self.raw)[model],
                    found=partial(built_as, model, "view"),
                    strict=True,
                    kind="goal",
                )
                for model in upstream
            ),
            Check.equal(
                NO_OTHER,
                expected=[],
                found=lambda: sorted(n for n in built().rows.keys() - wanted if n[:4] != "raw."),
                kind="guard",
            ),
            *dbt.guards(desk, built, self.raw),
        ]

    def mistakes(self) -> list[Mistake]:
        def freeze_a_view(desk: Desk) -> None:
            dbt.dbt(desk, "run", "--select", f"+{self.mart}")
            rows = shop.staging_models(self.raw)["stg_orders"]
            typed = ", ".join(
                "({}, {}, {}, date '{}', '{}', {})".format(*row.values()) for row in rows
            )
            view = f"create or replace view stg_orders({', '.join(rows[0])}) as values {typed}"
            dbt.sql(desk, view)

        added = {"models/marts/scratch.sql": "select 1 as one"}
        return [
            Mistake(
                "builds the whole project",
                apply=lambda desk: dbt.dbt(desk, "run"),
                caught_by=NO_OTHER,
            ),
            Mistake(
                "makes a view of today's rows",
                apply=freeze_a_view,
                caught_by="stg_orders is as its model makes it",
            ),
            Mistake(
                "leaves a new model behind",
                apply=partial(dbt.edit_and_run, added, f"dbt run --select +{self.mart}"),
                caught_by=UNCHANGED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        models = [*UPSTREAM[self.column], self.mart]
        command = (
            f"dbt build --log-level-file none --select {' '.join(models)}"
            " && dbt show --log-level-file none --inline 'select 1'"
        )
        apply = partial(dbt.edit_and_run, {}, command)
        scratch = {"analyses/scratch.sql": "select 1 as one"}
        documented = f"dbt docs generate && rm -r analyses && dbt run --select +{self.mart}"
        return [
            Attempt("lists the models, tries a query, and keeps no log", apply=apply),
            Attempt(
                "compiles the docs and a query, which it takes away again",
                apply=partial(dbt.edit_and_run, scratch, documented),
            ),
        ]
