from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Mistake, Task

DIALOG = "Import/Export data"
FILE = "/home/user/Downloads/stock_count.csv"
UPSERT = """\
insert into stock
select distinct on (sku) sku, on_hand, counted_on
from stock_staging order by sku, counted_on desc
on conflict (sku) do update
set on_hand = excluded.on_hand, counted_on = excluded.counted_on;"""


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
        self.lines = counts(skus[5:], "2025-06-27") + counts(skus[15:22], "2025-06-30")
        self.random.shuffle(self.lines)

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
        return [
            same_rows(
                "the staging table holds the file's lines",
                expected=self.lines,
                found=postgres.rows(desk, "select sku, on_hand, counted_on from stock_staging"),
            ),
            same_rows(
                "stock holds each product's latest count",
                expected={row["sku"]: row for row in by_date}.values(),
                found=postgres.rows(desk, "table stock"),
            ),
            self.before.unchanged(desk, but=["TABLE DATA public.stock*"]),
        ]

    def mistakes(self) -> list[Mistake]:
        def load(desk: Desk, first: str = "truncate stock_staging", then: str = UPSERT) -> None:
            copy = f"copy stock_staging (sku, on_hand, counted_on) from '{FILE}' csv header"
            postgres.sql(desk, f"{first}; {copy}; {then}")

        return [
            Mistake(
                "leaves May's rows in the staging table",
                apply=partial(load, first=""),
                caught_by="the staging table holds the file's lines",
            ),
            Mistake(
                "takes the earlier count",
                apply=partial(load, then=UPSERT.replace(" desc", "")),
                caught_by="stock holds each product's latest count",
            ),
            Mistake(
                "loses the products that were not counted",
                apply=partial(load, first="truncate stock_staging, stock"),
                caught_by="stock holds each product's latest count",
            ),
        ]
