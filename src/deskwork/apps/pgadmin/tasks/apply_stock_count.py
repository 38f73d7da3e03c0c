from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows, to_csv, with_types
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DIALOG = "Import/Export data"
FILE = "/home/user/Downloads/stock_count.csv"
UPSERT = """\
insert into stock
select distinct on (sku) sku, on_hand, counted_on
from stock_staging order by sku, counted_on desc
on conflict (sku) do update
set on_hand = excluded.on_hand, counted_on = excluded.counted_on;"""
MERGE = """\
merge into stock using (
    select * from stock_staging line
    where counted_on = (select max(counted_on) from stock_staging where sku = line.sku)
) latest on stock.sku = latest.sku
when matched then update set on_hand = latest.on_hand, counted_on = latest.counted_on
when not matched then insert values (latest.sku, latest.on_hand, latest.counted_on)"""
STAGED = "the staging table holds the file's lines"
UPDATED = "the products in stock have their latest count"
UNCOUNTED = "the products that were not counted are as they were"


class ApplyStockCount(Task):
    """Tests loading through a staging table that has stale rows and a column of its own."""

    stage, interface, apps = "ingestion", "gui", ("pgadmin",)

    def draw(self) -> None:
        def counts(skus: list[str], day: str) -> wholesaler.Rows:
            return [
                {"sku": sku, "on_hand": self.random.randint(0, 400), "counted_on": day}
                for sku in skus
            ]

        self.tables = wholesaler.tables(self.random)
        skus = [row["sku"] for row in self.random.sample(self.tables["products"], 24)]
        self.tables["stock"] = counts(skus[:20], "2025-05-30")
        self.tables["stock_staging"] = self.tables["stock"]
        self.uncounted, self.recounted, self.added = skus[:5], skus[5:20], skus[20:]
        first, second = counts(skus[5:], "2025-06-27"), counts(skus[15:22], "2025-06-30")
        # The later count is not always the larger, the smaller, the first line or the last.
        lower, higher, *others = second
        lower["on_hand"], first[10]["on_hand"] = 0, self.random.randint(1, 400)
        higher["on_hand"] = first[11]["on_hand"] + self.random.randint(1, 50)
        between = first + others
        self.random.shuffle(between)
        self.lines = [lower, *between, higher]

    def prepare(self, desk: Desk) -> None:
        desk.write(FILE, to_csv(self.lines))
        self.before = pgadmin.open_wholesaler(desk, self.tables, "stock")

    def goal(self) -> str:
        return (
            f"June's stock count is in {FILE}. In pgAdmin, replace May's rows in stock_staging "
            "with all the lines of that file, and then bring the table stock up to date from them. "
            "Where a product was counted twice, the later count holds. Products that are new to "
            "stock are added, and those not counted stay as they are. Change nothing else."
        )

    def steps(self) -> list[Step]:
        return [
            moves.connect(),
            *moves.menu("stock_staging", "Truncate"),
            click('Choose "Truncate" in the submenu.', moves.menu_item("Truncate", nth=1)),
            click('Confirm with the "Yes" button.', Find("button", "Yes")),
            *moves.menu("stock_staging", "Import/Export Data..."),
            write('Type {} as the "Filename".', FILE, Find("textbox", "Filename")),
            moves.tab("Options", DIALOG),
            click('Turn on the "Header" switch.', Find("switch", "Header")),
            moves.tab("Columns", DIALOG),
            click(
                'Click the cross beside "loaded_at", a column that the file lacks.',
                Find("button", "Remove loaded_at"),
            ),
            click('Click the "OK" button.', Find("button", "OK")),
            wait_for("Wait for the notice {}.", "Process completed"),
            *moves.menu("stock", "Query Tool"),
            *moves.execute(UPSERT, shows="Query returned successfully"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        by_date = sorted(self.tables["stock"] + self.lines, key=lambda row: row["counted_on"])
        latest = {row["sku"]: row for row in by_date}

        def holds(name: str, query: str, rows: wholesaler.Rows, kind: Kind) -> Check:
            return same_rows(
                name,
                expected=with_types(rows, {"counted_on": "date"}),
                found=lambda: postgres.typed_rows(desk, query),
                strict=True,
                kind=kind,
            )

        def in_stock(name: str, skus: list[str], kind: Kind) -> Check:
            query = f"select * from stock where sku in {tuple(skus)}"
            return holds(name, query, [latest[sku] for sku in skus], kind)

        # A superuser can get past the foreign key, so this takes in products that do not exist.
        others = f"select * from stock where sku not in {tuple(self.recounted + self.added)}"
        filled = ["TABLE DATA public.stock", "TABLE DATA public.stock_staging"]
        return [
            holds(STAGED, "select sku, on_hand, counted_on from stock_staging", self.lines, "goal"),
            in_stock(UPDATED, self.recounted, "goal"),
            in_stock("the new products are added", self.added, "goal"),
            holds(UNCOUNTED, others, [latest[sku] for sku in self.uncounted], "guard"),
            Check.equal(
                "the file is unchanged",
                expected=to_csv(self.lines),
                found=lambda: desk.read_text(FILE),
                kind="guard",
            ),
            self.before.unchanged(desk, but=filled, kind="guard"),
        ]

    def load(self, desk: Desk, first: str = "truncate stock_staging", then: str = UPSERT) -> None:
        copy = f"copy stock_staging (sku, on_hand, counted_on) from '{FILE}' csv header"
        postgres.sql(desk, f"{first}; {copy}; {then}")

    def alternatives(self) -> list[Attempt]:
        merged = partial(self.load, first="delete from stock_staging", then=MERGE)
        return [Attempt("uses COPY and MERGE", apply=merged)]

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "leaves May's rows in the staging table",
                apply=partial(self.load, first=""),
                caught_by=STAGED,
            ),
            Mistake(
                "takes the larger count",
                apply=partial(self.load, then=UPSERT.replace("counted_on desc", "on_hand desc")),
                caught_by=UPDATED,
            ),
            Mistake(
                "loses the products that were not counted",
                apply=partial(self.load, first="truncate stock_staging, stock"),
                caught_by=UNCOUNTED,
            ),
        ]
