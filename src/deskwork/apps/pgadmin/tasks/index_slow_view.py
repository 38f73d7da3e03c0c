from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake, Task

OWNERS = ("depot", "carrier", "route")
ORDERS = ("scanned_at desc", "weight_grams desc", "promised_at")


class IndexSlowView(Task):
    """Tests reading a plan, and putting an index's columns in the order that it calls for."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.column = f"{self.random.choice(OWNERS)}_id"
        self.order = self.random.choice(ORDERS)
        self.view = f"{self.random.choice(['dock', 'dispatch', 'loading', 'yard'])}_board"
        self.condition = f"{self.column} = {self.random.randint(1, 40)}"

    def prepare(self, desk: Desk) -> None:
        query = f"select * from parcel_scans where {self.condition} order by {self.order} limit 10"
        view = f"create view {self.view} as {query}"
        self.before = pgadmin.open_wholesaler(desk, self.tables, "scans", then=view)

    def goal(self) -> str:
        return (
            f"A wall display runs `select * from {self.view}` every second, and each time a whole "
            "table is read. In pgAdmin, add one index with which that query's plan has no "
            "sequential scan, no filter and no sort. Change nothing else."
        )

    def steps(self) -> list[Step]:
        index = f"create index on parcel_scans ({self.column}, {self.order});"
        return [
            moves.connect(),
            *moves.menu("parcel_scans", "Query Tool"),
            *moves.execute(f"explain select * from {self.view};", shows="Seq Scan"),
            *moves.execute(index, shows="Query returned successfully"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        plan = postgres.plan(desk, f"select * from {self.view}") or "no plan"
        added = [
            name
            for name in postgres.Snapshot(desk).parts
            if name.startswith("INDEX ") and name not in self.before.parts
        ]
        return [
            Check("the plan uses an index", "Index" in plan and "Seq Scan" not in plan, found=plan),
            Check("the plan has no filter", "Filter:" not in plan, found=plan),
            Check("the plan has no sort", "Sort Key:" not in plan, found=plan),
            Check("one index was added", len(added) == 1, found=str(added)),
            self.before.unchanged(desk, but=["INDEX *"]),
        ]

    def alternatives(self) -> list[Attempt]:
        index = f"create index board on parcel_scans ({self.order}) where {self.condition}"
        return [Attempt("adds a partial index", apply=partial(postgres.sql, statements=index))]

    def mistakes(self) -> list[Mistake]:
        def index(desk: Desk, *columns: str) -> None:
            for each in columns:
                postgres.sql(desk, f"create index on parcel_scans ({each})")

        return [
            Mistake(
                "indexes only the column of the condition",
                apply=lambda desk: index(desk, self.column),
                caught_by="the plan has no sort",
            ),
            Mistake(
                "indexes only the column of the order",
                apply=lambda desk: index(desk, self.order),
                caught_by="the plan has no filter",
            ),
            Mistake(
                "leaves a first try behind",
                apply=lambda desk: index(desk, self.column, f"{self.column}, {self.order}"),
                caught_by="one index was added",
            ),
        ]
