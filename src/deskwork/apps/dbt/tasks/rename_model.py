import re
from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import FILES, PROJECT, SHOP, Warehouse, shop
from deskwork.apps.projects import Files
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task


class RenameModel(Task):
    """Tests a rename across a project, where another name begins with the old one."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        thing = self.random.choice(["order", "customer", "product"])
        system = self.random.choice(["webshop", "storefront", "checkout", "ecom", "retail"])
        self.old, self.new = f"stg_{thing}s", f"stg_{system}__{thing}s"
        self.added = dbt.additions("rename", old=self.old, key=f"{thing}_id")

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw, self.added)

    def goal(self) -> str:
        return (
            f"In the dbt project in ~/shop, rename the model {self.old} to {self.new}. All that "
            "refers to it must follow, its description and tests included. Then build every "
            "model. Change nothing else in the project, and no raw data."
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

    def check(self, desk: Desk) -> list[Check]:
        warehouse, wanted = Warehouse.of(desk), self.renamed(rf"\b{self.old}\b")
        models = re.findall(r"models/\w+/(\w+)\.sql", " ".join(wanted))
        old_files = [name for name in desk.files(f"{PROJECT}/models") if f"{self.old}.sql" in name]
        files = SHOP.is_unchanged(desk, wanted)
        return [
            Check("just that name has changed, everywhere", files.passed, found=files.found),
            Check.equal("the old model is gone", expected=[], found=old_files),
            Check.equal(
                "every model is built",
                expected=[],
                found=[model for model in models if not warehouse.rows.get(f"main.{model}")],
            ),
            warehouse.raw_is_unchanged(self.raw),
        ]

    def replace_with(self, files: Files, desk: Desk) -> None:
        desk.run(["rm", "-r", "models"], cwd=PROJECT)
        dbt.edit_and_run(files, "dbt run", desk)

    def mistakes(self) -> list[Mistake]:
        copied = self.renamed(rf"\b{self.old}\b")
        return [
            Mistake(
                "replaces it within the longer name too",
                apply=partial(self.replace_with, self.renamed(self.old)),
                caught_by="just that name has changed, everywhere",
            ),
            Mistake(
                "leaves the old file beside the new one",
                apply=partial(dbt.edit_and_run, copied, "dbt run"),
                caught_by="the old model is gone",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        requoted = {
            name: text.replace("'", '"') if name.endswith(".sql") else text
            for name, text in self.renamed(rf"\b{self.old}\b").items()
        }
        return [Attempt("uses double quotes", apply=partial(self.replace_with, requoted))]
