from functools import cache, partial
from glob import escape

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake, Task

OWNERS = ("depot", "carrier", "route", "driver", "scanner")
ORDERS = ("scanned_at desc", "weight_grams desc", "promised_at", "price_cents desc")
ONE = "no more than one index was added"
SAME = "the view gives the same rows"
INDEXES = "select indexname, indexdef from pg_indexes where tablename = 'parcel_scans'"


class IndexSlowView(Task):
    """Tests reading a plan, and putting an index's columns in the order that it calls for."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        # The 20 pairs take turns, so that no index is often right in any run of seeds.
        self.column = f"{OWNERS[self.seed % len(OWNERS)]}_id"
        self.order = ORDERS[self.seed % len(ORDERS)]
        self.view = f"{self.random.choice(['dock', 'dispatch', 'loading', 'yard'])}_board"
        self.condition = f"{self.column} = {self.random.randint(1, 40)}"

    def prepare(self, desk: Desk) -> None:
        query = f"select * from parcel_scans where {self.condition} order by {self.order} limit 10"
        view = f"create view {self.view} as {query}"
        self.before = pgadmin.open_wholesaler(desk, self.tables, "scans", then=view)
        self.shown = self.board(desk)

    def board(self, desk: Desk) -> wholesaler.Rows:
        """No two scans tie in any of the orders, so every sound plan gives the same ten."""
        return postgres.typed_rows(desk, f"select * from {self.view}")

    def goal(self) -> str:
        return (
            f"A wall display runs `select * from {self.view}` every second, and each time a whole "
            "table is read. In pgAdmin, add one index with which that query's plan has no "
            "sequential scan, no filter and no sort. It must not be unique. Change nothing else."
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
        plan = cache(lambda: postgres.plan(desk, f"select * from {self.view}"))

        def lacks(name: str, words: str) -> Check:
            return Check.that(
                name,
                lambda found: found and words not in found,
                expected=f'a plan without "{words}"',
                found=plan,
                kind="goal",
            )

        indexes = {row["indexname"]: row["indexdef"] for row in postgres.rows(desk, INDEXES) or []}
        added = [name for name in indexes if name != "parcel_scans_pkey"]
        unique = [name for name in added if indexes[name].startswith("CREATE UNIQUE")]
        own = [
            f"{part}{escape(n)}"
            for n in added
            for part in ("INDEX public.", "COMMENT public.INDEX ")
        ]
        return [
            lacks("the plan has no sequential scan", "Seq Scan"),
            lacks("the plan has no filter", "Filter:"),
            lacks("the plan has no sort", "Sort Key:"),
            Check(ONE, len(added) <= 1, "one index at most", str(added), "guard"),
            Check.equal("the index is not unique", expected=[], found=unique, kind="guard"),
            # An index that lacks rows has as good a plan as a whole one.
            same_rows(
                SAME, expected=self.shown, found=lambda: self.board(desk), strict=True, kind="guard"
            ),
            self.before.unchanged(desk, but=own, kind="guard"),
        ]

    def alternatives(self) -> list[Attempt]:
        index = f"create index board on parcel_scans ({self.order}) where {self.condition}"
        return [Attempt("adds a partial index", apply=partial(postgres.sql, statements=index))]

    def mistakes(self) -> list[Mistake]:
        def index(desk: Desk, *columns: str, then: str = "") -> None:
            made = "".join(f"create index on parcel_scans ({each});" for each in columns)
            postgres.sql(desk, made + then)

        right = f"{self.column}, {self.order}"
        setting = f"alter database {postgres.DATABASE} set enable_seqscan = off"
        hollow = (
            f"create index hollow on parcel_scans ({right}) where scan_id < 0; "
            "update pg_index set indpred = null where indexrelid = 'hollow'::regclass"
        )
        return [
            Mistake(
                "passes an empty partial index off as a whole one",
                apply=partial(postgres.sql, statements=hollow),
                caught_by=SAME,
            ),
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
                apply=lambda desk: index(desk, self.column, right),
                caught_by=ONE,
            ),
            Mistake(
                "also turns off sequential scans for everyone",
                apply=lambda desk: index(desk, right, then=setting),
                caught_by=postgres.UNCHANGED,
            ),
        ]
