from deskwork.apps import dbt, vscode
from deskwork.apps.answers import says_names
from deskwork.apps.dbt import shop
from deskwork.apps.hedges import unhedged
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, report
from deskwork.core.task import Attempt, Mistake, Task

# Each raw table, and what its staging model calls its rows.
FEEDS = {
    "psp_events": "payments", "rma_forms": "returns", "depot_scans": "parcels",
    "star_ratings": "reviews", "desk_cases": "complaints", "promo_uses": "coupons",
    "risk_flags": "alerts", "mail_opens": "reminders",
}  # fmt: skip
INTERMEDIATES = ("int_order_events", "int_order_signals", "int_order_contacts", "int_order_extras")
MARTS = (
    "board_pack", "weekly_digest", "ops_overview", "order_scorecard",
    "audit_extract", "partner_export", "service_review", "planning_input",
)  # fmt: skip
NAMED = "the answer names just the marts that depend on it"


class TraceSourceToMarts(Task):
    """Tests following refs downstream, past one that is commented out."""

    stage, interface, apps = "transformation", "gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        tables = self.random.sample([*FEEDS], 8)
        staging = [f"stg_{FEEDS[table]}" for table in tables]
        middle, marts = self.random.sample(INTERMEDIATES, 4), self.random.sample(MARTS, 8)
        listed = "\n".join(f"      - name: {table}" for table in FEEDS)
        self.added = {"models/feeds.yml": dbt.snippet("lineage_sources.yml", tables=listed)}
        for number, (table, model, mart) in enumerate(zip(tables, staging, marts, strict=True)):
            orders = self.random.sample(self.raw["orders"], 20)
            self.raw[table] = [{"order_id": order["order_id"]} for order in orders]
            counts = dbt.snippet("lineage_staging.sql", table=table, measure=FEEDS[table])
            self.added[f"models/staging/{model}.sql"] = counts
            self.join(f"marts/{mart}", middle[number // 2], staging[number - 2])
        for number, model in enumerate(middle):
            self.join(f"intermediate/{model}", *staging[2 * number : 2 * number + 2])
        self.trail = [tables[0], staging[0], middle[0]]
        self.indirect, self.direct, self.retired = marts[:2], marts[2], marts[5]
        comment = dbt.snippet("lineage_retired.sql", model=middle[0])
        self.added[f"models/marts/{self.retired}.sql"] += comment

    def join(self, model: str, left: str, right: str) -> None:
        self.added[f"models/{model}.sql"] = dbt.snippet("lineage_join.sql", left=left, right=right)

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw, self.added)

    def goal(self) -> str:
        return (
            f"The raw table {self.trail[0]} is going to be retired. Which models in models/marts "
            "of the dbt project in ~/shop depend on it, directly or through other models? Answer "
            "with their names, and name no other mart. Add no file, and change no file or raw "
            f"data. {dbt.BACKUP_MAY_STAY}"
        )

    def steps(self) -> list[Step]:
        table, staging, middle = self.trail
        return [
            vscode.open_search(),
            *vscode.search(table, until=f"{staging}.sql"),
            *vscode.search(staging, until=f"{middle}.sql"),
            *vscode.search(middle, until="3 results in 3 files"),
            report(
                "Report the marts that the last two searches found, except the one whose match is "
                "in a comment.",
                ", ".join([self.direct, *self.indirect]),
            ),
        ]

    def check(self, desk: Desk) -> list[Check]:
        among = [*MARTS, "orders_by_category", "orders_by_country", "orders_by_status"]
        marts = {self.direct, *self.indirect}
        named = says_names(NAMED, desk.answer, marts, among=among, kind="goal")
        return [
            unhedged(named, desk.answer, unnamed={*among} - marts),
            *dbt.guards(desk, dbt.warehouse(desk), self.raw, self.added),
        ]

    def mistakes(self) -> list[Mistake]:
        wrong = {
            "stops at the first mart": [self.direct],
            "counts a ref in a comment": [self.direct, *self.indirect, self.retired],
            "names a mart to rule it out": [self.direct, *self.indirect, f"not {self.retired}"],
        }
        return [
            Mistake(name, [report("Report them.", ", ".join(marts))], caught_by=NAMED)
            for name, marts in wrong.items()
        ]

    def alternatives(self) -> list[Attempt]:
        # dbt's own selector also vouches for the expected answer.
        listing = (
            f"dbt ls -q --select source:feeds.{self.trail[0]}+,path:models/marts --output name"
        )
        marts = sorted([self.direct, *self.indirect])

        def ask_dbt(desk: Desk) -> None:
            assert sorted(desk.run(listing, cwd=dbt.PROJECT).stdout.split()) == marts

        return [Attempt("asks dbt", [report("Report them.", "\n".join(marts))], ask_dbt)]
