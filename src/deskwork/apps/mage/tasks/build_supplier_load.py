from dataclasses import replace
from functools import partial

from deskwork.apps import mage, postgres
from deskwork.apps.mage import Block, Pipeline, Run, Trigger, api, moves, trial
from deskwork.apps.mage.suppliers import TYPES, Changes, Dialect
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, hover, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

HOME = f"/home/user/{mage.PROJECT}"
LATER_NAMES = ("week 14.csv", "2026.04.01.csv", "Corrections.csv", "draft.csv.tmp")
RAN = "a trigger ran it to its end"
MERGED, AGAIN = "the table is up to date", "it is right on other files in another folder"


class BuildSupplierLoad(Task):
    """Tests building a pipeline from nothing, whose load keeps types and the latest of each row."""

    stage, interface, apps = "ingestion", "gui", ("mage",)

    def draw(self) -> None:
        random = self.random
        self.name = random.choice(["load_suppliers", "sync_suppliers", "import_suppliers"])
        self.folder = f"landing/{random.choice(['purchasing', 'erp', 'vendors'])}"
        moment = random.choice(["%d.%m.%Y %H:%M", "%d/%m/%Y %H:%M"])
        self.dialect = Dialect(random.choice(";|,"), random.random() < 0.5, moment)
        today, later = Changes(random, 2025), Changes(random, 2026)
        self.tables, self.later_tables = today.tables(), later.tables()
        self.merged, self.later_merged = today.merged(), later.merged()
        self.files = today.landing(self.folder, self.dialect)
        self.later_files = later.landing("landing/next", self.dialect, LATER_NAMES)
        # A later folder has far more files than today's, and each brings a supplier of its own.
        for number in range(1, 31):
            new = replace(later.held[0], code=f"{number:05}", name=f"Supplier {number}")
            self.later_files[f"landing/next/new_{number}.csv"] = self.dialect.text([new])
            self.later_merged.append(vars(new))

    def prepare(self, desk: Desk) -> None:
        mage.start(desk, self.tables, self.files)
        self.before, self.warehouse = mage.read(desk), postgres.Snapshot(desk)
        mage.open_page(desk, "/pipelines", shows="Filter")

    def goal(self) -> str:
        return (
            f"In Mage, build a batch pipeline {self.name} that merges purchasing's files into the "
            f"PostgreSQL table public.suppliers ({', '.join(TYPES)}), which the default profile "
            "reaches. It must read every file whose name ends in .csv from the folder that the "
            f"pipeline's variable folder names. Set that to {HOME}/{self.folder}; later runs will "
            "give other folders, with files written in the same way. Of each supplier the table "
            "must keep the version that was changed last, whether that is in a file or in the "
            "table already, and its own if they tie. Suppliers that are in no file stay. Dates "
            "have the day first, an empty cell is NULL, and texts must stay as they are written. "
            "Then have a one-off trigger run the pipeline to its end, and do so again if you add "
            f"a block or change one's code afterwards. {mage.KEEP_THE_REST}"
        )

    def loader(self) -> Block:
        code = mage.source("suppliers/read_suppliers.py")
        code = code.replace('sep=";"', f'sep="{self.dialect.separator}"')
        if not self.dialect.decimal_comma:
            code = code.replace('(".", "").str.replace(",", ".")', '(",", "")')
        return Block("read_suppliers", "data_loader", code)

    def exporter(self) -> Block:
        code = mage.source("suppliers/write_suppliers.py")
        return Block("write_suppliers", "data_exporter", code, ["read_suppliers"])

    def steps(self) -> list[Step]:
        return [
            click('Click "New".', Find("button", "New")),
            click('Choose "Standard (batch)".', Find("menuitem", "Standard (batch)")),
            write("Type {} as its name.", self.name, Find("textbox", "Pipeline name...")),
            click('Click "Create".', Find("button", "Create")),
            *self.add("Data loader", self.loader()),
            *self.add("Data exporter", self.exporter()),
            *moves.save(),
            *moves.set_variable("folder", f"{HOME}/{self.folder}"),
            *moves.go_to("Triggers"),
            click('Click "Run@once".', Find("button", "Run@once")),
            click('Click "Run now".', Find("button", "Run now")),
            wait_for("Wait until the trigger's latest status is {}.", "completed"),
        ]

    def add(self, kind: str, block: Block) -> list[Step]:
        generic = "Generic (no template)"
        return [
            click(f'Click the button "{kind}".', Find("button", kind)),
            hover('Rest the pointer on "Python".', Find("menuitem", "Python")),
            click(f'Choose "{generic}".', Find("menuitem", generic)),
            write("Type {} as its name.", block.name, Find("textbox", "Block name...")),
            click('Click "Save and add".', Find("button", "Save and add")),
            write("Replace its code with {}.", block.code, Find("textbox", value="not in globals")),
            press("Press {} to leave the code.", "Escape"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = mage.read(desk)
        once = Trigger(self.name, "a trial", "@once", active=False)
        run = Run(self.name, once.name, "2026-04-01", {"folder": f"{HOME}/landing/next"})

        def again() -> list[dict[str, object]] | None:
            if f"pipelines/{self.name}/metadata.yaml" not in now.files:
                return None
            tables, files = self.later_tables, self.later_files
            return trial.rows_after(desk, tables, files, [run], "public.suppliers", TYPES, [once])

        return [
            Check.equal(
                "the variable names the folder",
                expected=f"{HOME}/{self.folder}",
                found=str(now.variables(self.name).get("folder")).removesuffix("/"),
                kind="goal",
            ),
            Check.that(
                RAN,
                bool,
                expected=f"a completed run of {self.name}, with all of its blocks as they are now",
                found=[
                    each["id"]
                    for each in now.completed_since(self.before, self.name)
                    if now.has_every_block(each) and now.has_todays_code(each)
                ],
                kind="goal",
            ),
            same_rows(
                MERGED,
                expected=self.merged,
                found=lambda: postgres.typed_rows(desk, "table public.suppliers"),
                strict=True,
                kind="goal",
                weight=2,
            ),
            same_rows(
                AGAIN, expected=self.later_merged, found=again, strict=True, kind="goal", weight=2
            ),
            now.unchanged(self.before, self.name, [f"pipeline {self.name}"]),
            mage.warehouse_unchanged(desk, self.warehouse, "suppliers"),
        ]

    def pipeline(self, blocks: list[Block]) -> Pipeline:
        return Pipeline(self.name, blocks, {"folder": f"{HOME}/{self.folder}"})

    def build(self, desk: Desk, blocks: list[Block]) -> None:
        mage.write(desk, self.pipeline(blocks).files())
        api.run_once(desk, self.name)

    def with_edit(self, old: str, new: str) -> partial[None]:
        blocks = [self.loader(), self.exporter()]
        edited = [replace(block, code=block.code.replace(old, new)) for block in blocks]
        return partial(self.build, blocks=edited)

    def mistakes(self) -> list[Mistake]:
        def run_too_early(desk: Desk) -> None:
            idle = "@data_exporter\ndef write_suppliers(rows, **kwargs):\n    pass\n"
            self.build(desk, [self.loader(), replace(self.exporter(), code=idle)])
            mage.write(desk, self.pipeline([self.loader(), self.exporter()]).files())
            postgres.sql(
                desk, f"truncate suppliers; {postgres.inserting('suppliers', self.merged)}"
            )

        return [
            Mistake(
                "runs it before its exporter does anything, and fills the table with SQL",
                apply=run_too_early,
                caught_by=RAN,
            ),
            Mistake(
                "lets a file win a tie with the table",
                apply=self.with_edit("changed_at > old", "changed_at >= old"),
                caught_by=MERGED,
            ),
            Mistake(
                "strips the spaces at the start of a text",
                apply=self.with_edit("dtype=str,", "dtype=str, skipinitialspace=True,"),
                caught_by=MERGED,
            ),
            Mistake(
                "reads only as many files as there are today",
                apply=self.with_edit('glob("*.csv"))', 'glob("*.csv"))[:3]'),
                caught_by=AGAIN,
            ),
            Mistake(
                "spells the folder out in the code",
                apply=self.with_edit('kwargs["folder"]', f'"{HOME}/{self.folder}"'),
                caught_by=AGAIN,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        merge = Block(
            "merge_suppliers",
            "data_exporter",
            mage.source("suppliers/merge_suppliers.sql"),
            ["read_suppliers"],
            "sql",
            {"data_provider": "postgres", "data_provider_profile": "default", "use_raw_sql": True},
        )
        apply = partial(self.build, blocks=[self.loader(), merge])
        return [Attempt("merges in an SQL block, from a staging table", apply=apply)]
