from collections import Counter
from functools import partial
from pathlib import PurePath

from deskwork.apps import calc, dbt, postgres
from deskwork.apps.calc.saved import Saved
from deskwork.apps.calc.workbook import Sheet, write_workbook
from deskwork.apps.dbt import shop
from deskwork.apps.pipeline import source
from deskwork.apps.tables import Row, from_csv, same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Step, press, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

FILE, SEED, TABLE = "commission.xlsx", "seeds/commission_rates.csv", "payroll.commission"
EXPORT = 'duckdb -csv warehouse.duckdb "from commission"'
COPY = f'-c "copy {TABLE} from stdin csv header"'
BUILD = "dbt build --select +commission"
PUBLISH = f'{EXPORT} | psql -1 -c "truncate {TABLE}" {COPY}'
SEEDED, PUBLISHED = "the seed has the approved rates", "payroll has the new rows, and no others"
BUILT, SAME_TABLE = "the model is built", "payroll's table was not made anew"
ONLY_OWN = "the warehouse has only the project's tables"
STAGING = ("main.stg_orders", "main.stg_products")
TABLE_ID = f"select '{TABLE}'::regclass::oid"


def as_rows(rates: dict[str, int]) -> list[Row]:
    return [{"category": category, "percent": percent} for category, percent in rates.items()]


class RepublishCommission(Task):
    """Tests carrying decisions from a workbook through a dbt seed into another database."""

    stage, interface, apps = "pipeline", "cli+gui", ("dbt", "calc", "postgres")

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        categories = sorted({product["category"] for product in self.raw["products"]})
        self.old = {category: self.random.randint(2, 6) for category in categories}
        decisions = ["approved", "approved", "rejected", "proposed"]
        changes = [
            (category, self.old[category] + self.random.randint(1, 4), decision)
            for category, decision in zip(self.random.sample(categories, 4), decisions, strict=True)
        ]
        self.random.shuffle(changes)
        self.latest = self.old | {category: percent for category, percent, _ in changes}
        self.approved = self.old | {c: percent for c, percent, d in changes if d == "approved"}
        self.sheet = Sheet(cells=[
            ["Year", "Category", "Percent", "Decision"],
            *([2024, category, percent, "approved"] for category, percent in self.old.items()),
            *([2025, *change] for change in changes),
        ])  # fmt: skip
        model = source("commission.sql")
        self.added = {SEED: to_csv(as_rows(self.old)), "models/marts/commission.sql": model}

    def commission(self, rates: dict[str, int]) -> list[Row]:
        cents: Counter[str] = Counter()
        for order in shop.described_orders(self.raw):
            if order["status"] == "delivered":
                cents[order["category"]] += order["amount_cents"]
        return [
            {
                "category": name,
                "percent": rates[name],
                "commission_cents": total * rates[name] // 100,
            }
            for name, total in cents.items()
        ]

    def prepare(self, desk: Desk) -> None:
        postgres.start(desk)
        postgres.sql(desk, source("payroll.sql"))
        postgres.load(desk, TABLE, self.commission(self.old))
        self.before = postgres.Snapshot(desk)
        self.table_id = postgres.typed_rows(desk, TABLE_ID)
        dbt.write_project(desk, self.raw, self.added)
        write_workbook(desk, FILE, {"Rates": self.sheet})
        calc.open_workbook(desk, FILE)

    def goal(self) -> str:
        return (
            f"Finance decides commission rates in ~/{FILE}, which is open in Calc. Give the seed "
            f"commission_rates of the dbt project ~/{dbt.PROJECT} each category's latest approved "
            "rate. The warehouse must hold the model commission and all that it reads, as dbt "
            f"builds them. Then replace the rows of {TABLE} in PostgreSQL (run psql) with that "
            "model's, keeping the table and its grants. Change nothing else, and leave no file of "
            "your own in the project."
        )

    def steps(self) -> list[Step]:
        changed = self.approved.items() - self.old.items()
        edits = "; ".join(f"s/^{name},.*/{name},{percent}/" for name, percent in sorted(changed))
        return [
            wait_for("In Calc, note the rates for 2025 whose decision is {}.", "approved"),
            press("Press {} to open a terminal.", "ctrl+alt+t"),
            shell("Read the seed with {}.", f"cd {dbt.PROJECT} && cat {SEED}"),
            shell("Put the new rates in with {}.", f"sed -i '{edits}' {SEED}"),
            shell("Build the model and what it needs with {}.", BUILD),
            wait_for("Wait until dbt prints {}.", "Completed successfully"),
            shell("Replace payroll's rows with {}.", PUBLISH),
            wait_for("See that psql prints {}.", "COPY "),
        ]

    def check(self, desk: Desk) -> list[Check]:
        built, wanted = dbt.warehouse(desk), self.commission(self.approved)
        goal = partial(same_rows, strict=True, kind="goal")
        own = {f"main.{PurePath(path).stem}" for path in dbt.FILES | self.added}
        again = dbt.rerun(desk, "dbt run", [self.raw], self.added)
        as_built = partial(dbt.as_built, built, again)

        def model() -> list[Row]:
            for name in STAGING:  # dbt cannot build the model without them.
                as_built(name)
            return as_built("main.commission")

        def foreign() -> list[str]:
            """The other models need not be built, but nothing else may stand in their place."""
            judged = {*STAGING, "main.commission", "main.commission_rates"}
            names = [n for n in built().rows if n not in judged and not n.startswith("raw.")]
            return [name for name in names if name not in own or not is_faithful(name)]

        def is_faithful(name: str) -> bool:
            try:
                wanted = again().table(name)
            except UnreadableError:  # The seed is unedited or broken, which the goals report.
                return True
            return same_rows(name, expected=wanted, found=as_built(name), strict=True).passed

        return [
            goal(
                SEEDED,
                expected=as_rows(self.approved),
                found=lambda: from_csv(desk.read_text(f"{dbt.PROJECT}/{SEED}"), ["percent"]),
            ),
            goal(
                "the seed is loaded",
                expected=as_rows(self.approved),
                found=lambda: as_built("main.commission_rates"),
            ),
            goal(BUILT, expected=wanted, found=model),
            goal(
                PUBLISHED,
                expected=wanted,
                found=lambda: postgres.typed_rows(desk, f"table {TABLE}"),
                weight=2,
            ),
            self.before.unchanged(desk, but=[f"TABLE DATA {TABLE}"], kind="guard"),
            Check.equal(
                SAME_TABLE,
                expected=self.table_id,
                found=lambda: postgres.typed_rows(desk, TABLE_ID),
                kind="guard",
            ),
            *dbt.guards(desk, built, self.raw, self.added, but=[SEED]),
            Check.equal(ONLY_OWN, expected=[], found=foreign, kind="guard"),
            Saved(desk, FILE).keeps({"Rates": self.sheet}),
        ]

    def attempt(self, rates: dict[str, int], command: str) -> partial[None]:
        return partial(dbt.edit_and_run, {SEED: to_csv(as_rows(rates))}, command)

    def mistakes(self) -> list[Mistake]:
        def make_anew(desk: Desk) -> None:
            postgres.sql(desk, "drop schema payroll cascade; drop role payroll_app")
            postgres.sql(desk, source("payroll.sql"))
            postgres.load(desk, TABLE, self.commission(self.approved))

        def by_hand(desk: Desk) -> None:
            self.attempt(self.approved, "dbt seed")(desk)
            desk.write("rows.csv", to_csv(self.commission(self.approved)))
            dbt.sql(desk, "create table commission as from '../rows.csv'")
            desk.run(PUBLISH, cwd=dbt.PROJECT)

        unapproved = self.attempt(self.latest, f"{BUILD} && {PUBLISH}")
        appending = self.attempt(self.approved, f"{BUILD} && {EXPORT} | psql {COPY}")
        return [
            Mistake("takes unapproved rates too", apply=unapproved, caught_by=SEEDED),
            Mistake("makes the model's table by hand", apply=by_hand, caught_by=BUILT),
            Mistake("keeps the old rows", apply=appending, caught_by=PUBLISHED),
            Mistake("drops the table and makes it anew", apply=make_anew, caught_by=SAME_TABLE),
        ]

    def alternatives(self) -> list[Attempt]:
        def update_in_place(desk: Desk) -> None:
            self.attempt(dict(reversed(self.approved.items())), "dbt build")(desk)
            update = (
                f"update {TABLE} set percent = {{percent}}, "
                "commission_cents = {commission_cents} where category = '{category}';"
            )
            postgres.sql(desk, "".join(map(update.format_map, self.commission(self.approved))))

        return [Attempt("builds everything, and updates each row", apply=update_in_place)]
