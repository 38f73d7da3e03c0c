import re
from collections.abc import Callable, Collection, Iterable
from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import Warehouse, shop
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, press, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

# The models that take off the tax: each one's folder, key and figure, and how it combines orders.
MODELS: dict[str, tuple[str, str, str, Callable[[Iterable[int]], int]]] = {
    "customer_spend": ("finance", "customer_id", "net_spend", sum),
    "order_values": ("finance", "order_id", "net_value", sum),
    "best_sales": ("marts", "product_id", "net_best", max),
}
PATHS = {model: f"models/{folder}/{model}.sql" for model, (folder, *_) in MODELS.items()}
FORMULA = r"round\((\S+?) ?/ ?[\d.]+, 2\)"
BUILD = "dbt run"


class ExtractMacro(Task):
    """Tests finding every copy of a formula, one of them spelt otherwise, and sharing it."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        # No amount lands on half a cent at these rates.
        self.old, self.new = self.random.sample([17, 19, 21, 23, 27], 2)
        self.name = self.random.choice(["net_euros", "without_vat", "net_of_vat", "ex_vat"])
        self.added = dbt.additions("macro", gross=100 + self.old)
        self.file = f"macros/{self.name}.sql"
        self.macro = dbt.snippet("macro.sql", name=self.name, gross=100 + self.new)

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw, self.added)

    def goal(self) -> str:
        return (
            f"VAT goes from {self.old}% to {self.new}%, and several models of the dbt project in "
            "~/shop each have their own copy of the formula that turns gross cents into net euros, "
            f"rounded to the cent. Move the whole formula, at the new rate, into a macro "
            f"{self.name}(cents) that takes an SQL expression. Make all those models call it, and "
            "build them. Change no other existing file and no raw data."
        )

    def calling(self, model: str) -> str:
        return re.sub(FORMULA, rf"{{{{ {self.name}('\1') }}}}", self.added[PATHS[model]])

    def steps(self) -> list[Step]:
        steps = [
            *vscode.new_file(self.file),
            write("Type {} into the editor.", self.macro.strip(), vscode.editor(self.file)),
            vscode.save(),
            vscode.open_search(),
            *vscode.search(str(100 + self.old)),
        ]
        for model, (_, key, figure, _) in MODELS.items():
            match = Find("treeitem", re.compile(f"as {figure}"))
            steps += [
                click(f'Double-click the match under "{model}.sql".', match, count=2),
                wait_for("Wait until the editor shows that file, with {}.", f"{key},"),
                press("Press {} to select that line.", "Ctrl+L"),
                write("In its place, type {}.", self.calling(model).splitlines(True)[2]),
                vscode.save(),
            ]
        return [*steps, *dbt.run_in_vscode(BUILD)]

    def compare(self, name: str, warehouse: Warehouse, divisor: int, places: int) -> Check:
        expected: list[Row] = []
        found: list[Row] = []
        for model, (_, key, figure, combine) in MODELS.items():
            for value in {order[key] for order in self.raw["orders"]}:
                cents = combine(o["amount_cents"] for o in self.raw["orders"] if o[key] == value)
                expected.append({key: value, figure: round(cents / divisor, places)})
            found += warehouse.rows.get(f"main.{model}", [])
        return same_rows(name, expected=expected, found=found)

    def check(self, desk: Desk) -> list[Check]:
        warehouse = Warehouse.of(desk)
        checks = [
            self.compare("the models are built at the new rate", warehouse, 100 + self.new, 2),
            warehouse.raw_is_unchanged(self.raw),
            dbt.project_is_unchanged(desk, [*PATHS.values()], self.added),
        ]
        if checks[0].passed:
            # In a copy, another macro takes its name. Models that call it then give other figures.
            stand_in = dbt.snippet("stand_in_macro.sql", name=self.name) + "{% macro set_aside"
            swaps = {rf"\{{%-?\s*macro\s+{self.name}\b": stand_in}
            copy = Warehouse.after(desk, ["run"], [self.raw], swaps)
            checks += [self.compare("each of them leaves the formula to the macro", copy, 1000, 3)]
        return checks

    def build(self, macro: str, callers: Collection[str], others_at: int, desk: Desk) -> None:
        files = {
            path: self.calling(model)
            if model in callers
            else self.added[path].replace(str(100 + self.old), str(100 + others_at))
            for model, path in PATHS.items()
        }
        dbt.edit_and_run(files | {"macros/tax.sql": macro}, BUILD, desk)

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "misses the copy that is spelt otherwise",
                apply=partial(self.build, self.macro, [*MODELS][:2], self.old),
                caught_by="the models are built at the new rate",
            ),
            Mistake(
                "changes the rate in each model, and never calls the macro",
                apply=partial(self.build, self.macro, [], self.new),
                caught_by="each of them leaves the formula to the macro",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        in_two = self.macro.replace(str(100 + self.new), f"1.{self.new} / 100").replace(
            "{% ", "{%- "
        )
        return [Attempt("divides twice", apply=partial(self.build, in_two, MODELS, self.new))]
