import re
from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import FILES, PROJECT, SHOP, shop
from deskwork.apps.projects import UNCHANGED, Files
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

MOVED = "the model's file has the new name"
FOLLOWED = "just that name has changed, in all that refers to it"


class RenameModel(Task):
    """Tests a rename across a project, where another name begins with the old one."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        thing = self.random.choice(["order", "customer", "product"])
        system = self.random.choice(["webshop", "storefront", "checkout", "ecom", "retail"])
        self.old, self.new = f"stg_{thing}s", f"stg_{system}__{thing}s"
        self.key = f"{thing}_id"
        self.added = dbt.additions("rename", old=self.old, key=self.key)

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw, self.added)

    def goal(self) -> str:
        return (
            f"In the dbt project in ~/shop, rename the model {self.old} to {self.new}. All that "
            "refers to it must follow, its description and tests included. Then build every "
            "model. Add or change nothing else in the project, and no raw data. "
            f"{dbt.BACKUP_MAY_STAY} {dbt.BUILT_MEANS}"
        )

    def steps(self) -> list[Step]:
        file = f"models/staging/{self.old}.sql"
        return [
            *vscode.open_file(file),
            press("Press {} to rename it.", "F2"),
            vscode.enter(
                "Type {} as its name, and press Enter.", f"{self.new}.sql", vscode.NAME_BOX
            ),
            wait_for("Wait until the file is listed as {}.", f"{self.new}.sql"),
            vscode.open_search(),
            click(
                'Turn on "Match Whole Word", the underlined "ab" in the search box.',
                Find("checkbox", re.compile("^Match Whole Word")),
            ),
            write('Type {} into the "Replace" box.', self.new, vscode.REPLACE_BOX),
            *vscode.search(self.old),
            click(
                'Click the "Replace All" icon right of the "Replace" box.',
                Find("button", re.compile("^Replace All")),
            ),
            click('Click "Replace" in the dialog.', Find("button", "Replace")),
            wait_for("Wait until the side bar says {}.", "Replaced"),
            *dbt.run_in_vscode("dbt build"),
        ]

    def renamed(self, pattern: str) -> dict[str, str]:
        swap = partial(re.sub, pattern, self.new)
        return {swap(name): swap(text) for name, text in (FILES | self.added).items()}

    def models(self) -> dict[str, shop.Rows]:
        """The rows of every model, once it is renamed."""
        models = shop.staging_models(self.raw)
        models[self.new] = rows = models.pop(self.old)
        models[f"{self.old}_sample"] = [row for row in rows if row[self.key] % 10 == 1]
        splits = ("category", "country", "status")
        return models | {f"orders_by_{each}": shop.orders_by(each, self.raw) for each in splits}

    def edits(self) -> dict[str, str]:
        """The files that the rename makes or changes."""
        before = FILES | self.added
        wanted = self.renamed(rf"\b{self.old}\b")
        return {name: text for name, text in wanted.items() if before.get(name) != text}

    def check(self, desk: Desk) -> list[Check]:
        built, edits = dbt.warehouse(desk), self.edits()
        old, new = (f"models/staging/{model}.sql" for model in (self.old, self.new))
        again = dbt.rerun(desk, "dbt run", [self.raw], self.added)

        def not_followed() -> list[str]:
            if not (reworded := SHOP.reworded(desk, edits)):
                again()  # Layout and quotes are free only while dbt can read them.
            return reworded

        def unbuilt() -> list[str]:
            return [
                model
                for model, rows in self.models().items()
                if not same_rows(
                    model,
                    expected=rows,
                    found=partial(dbt.as_built, built, again, f"main.{model}"),
                    strict=True,
                ).passed
            ]

        return [
            Check.equal(
                MOVED,
                expected={new},
                found=lambda: {old, new}.intersection(desk.files(PROJECT)),
                kind="goal",
            ),
            Check.equal(FOLLOWED, expected=[], found=not_followed, kind="goal", weight=2),
            Check.equal("every model is built", expected=[], found=unbuilt, kind="goal"),
            *dbt.guards(desk, built, self.raw, self.added, but=[old, *edits]),
        ]

    def replace_with(self, files: Files, desk: Desk) -> None:
        desk.run(["rm", f"models/staging/{self.old}.sql"], cwd=PROJECT)
        dbt.edit_and_run(files, "dbt run", desk)

    def mistakes(self) -> list[Mistake]:
        edits = self.edits()
        shim = {f"models/logs/{self.old}.sql": f"select * from {{{{ ref('{self.new}') }}}}"}
        only_sql = {name: text for name, text in edits.items() if name.endswith(".sql")}
        return [
            Mistake(
                "leaves the description and tests behind",
                apply=partial(self.replace_with, only_sql),
                caught_by=FOLLOWED,
            ),
            Mistake(
                "leaves the old file beside the new one",
                apply=partial(dbt.edit_and_run, edits, "dbt run"),
                caught_by=MOVED,
            ),
            Mistake(
                "keeps the old name alive in another folder",
                apply=partial(self.replace_with, edits | shim),
                caught_by=UNCHANGED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        requoted = {
            name: text.replace("'", '"') if name.endswith(".sql") else text
            for name, text in self.edits().items()
        }

        def build_first(desk: Desk) -> None:
            dbt.dbt(desk, "run", "--select", self.old)
            self.replace_with(requoted, desk)

        return [Attempt("builds the old model first, and uses double quotes", apply=build_first)]
