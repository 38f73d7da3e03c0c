import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import SHOP, Warehouse, shop
from deskwork.apps.projects import once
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
# No model of the agent's may have this name.
PROBE = "net_less_a_voucher"
ANY_EXPRESSION = "the macro is right for any expression"
CALLED = "each model leaves the formula to the macro"


class ExtractMacro(Task):
    """Tests finding every copy of a formula, one of them spelt otherwise, and sharing it."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw, self.unseen = shop.raw_tables(self.random), shop.other_tables(self.random)
        shop.outgrow_limits(self.unseen)
        # One order is too large for a type that is fitted to today's amounts.
        self.unseen["orders"][1]["amount_cents"] = 150_000_050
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
            f"{self.name}(cents) that takes any SQL expression, such as a + b. Make all those "
            "models call it, and build them. Change no other existing file and no raw data. "
            f"{dbt.BUILT_MEANS}"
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

    def figures(self, model: str, orders: shop.Rows, divisor: int, places: int) -> list[Row]:
        _, key, figure, combine = MODELS[model]
        cents = defaultdict(list)
        for order in orders:
            cents[order[key]].append(order["amount_cents"])
        return [
            {key: value, figure: round(combine(amounts) / divisor, places)}
            for value, amounts in cents.items()
        ]

    def try_out(self, desk: Desk) -> Warehouse:
        return self.try_both(desk)[1]

    def try_both(self, desk: Desk) -> tuple[Warehouse, Warehouse]:
        """In a copy, the models and a new one call the macro. Then they run with a stand-in."""
        SHOP.require_edit(desk, dbt.FILES | self.added)
        stand_in = dbt.snippet("stand_in_macro.sql", name=self.name) + "{% macro set_aside"
        command = [*BUILD.split(), "--select", *(f"+{model}" for model in MODELS)]
        with dbt.seeded_trial(desk) as trial:
            dbt.load_in_trial(trial, self.unseen)
            # Unlike `write`, this is no fault if the agent has put something in the way.
            probe = dbt.snippet("probe.sql", name=self.name)
            trial.run(["tee", f"models/{PROBE}.sql"], cwd=dbt.PROJECT, stdin=probe, check=False)
            SHOP.run(trial, [*command, PROBE], must_work=False)
            real = Warehouse.of(trial)
            SHOP.swap(trial, {rf"\{{%[-+]?\s*macro\s+{self.name}\b": stand_in})
            SHOP.run(trial, command, must_work=False)
            built = Warehouse.of(trial)
        built.require_raw(self.unseen)
        return real, built

    def check(self, desk: Desk) -> list[Check]:
        built, tried = dbt.warehouse(desk), once(partial(self.try_both, desk))
        gross, unseen = 100 + self.new, self.unseen["orders"]

        def table(model: str) -> list[Row]:
            return dbt.as_built(built, lambda: tried()[0], f"main.{model}")

        holds = partial(same_rows, places=3, strict=True, kind="goal")
        return [
            *(
                holds(
                    f"{model} is built at the new rate",
                    expected=self.figures(model, self.raw["orders"], gross, 2),
                    found=partial(table, model),
                )
                for model in MODELS
            ),
            holds(
                ANY_EXPRESSION,
                expected=[
                    {"net": round((o["amount_cents"] / 2 - 2500) / gross, 2)} for o in unseen
                ],
                found=lambda: tried()[0].table(f"main.{PROBE}"),
                weight=2,
            ),
            holds(
                CALLED,
                expected=[row for model in MODELS for row in self.figures(model, unseen, 1000, 3)],
                found=lambda: [row for m in MODELS for row in tried()[1].table(f"main.{m}")],
                weight=3,
            ),
            *dbt.guards(desk, built, self.raw, self.added, but=[*PATHS.values()], may_add=True),
        ]

    def build(self, macro: str, callers: Collection[str], others_at: int, desk: Desk) -> None:
        files = {
            path: self.calling(model)
            if model in callers
            else self.added[path].replace(str(100 + self.old), str(100 + others_at))
            for model, path in PATHS.items()
        }
        dbt.edit_and_run(files | {"macros/tax.sql": macro}, BUILD, desk)

    def mistakes(self) -> list[Mistake]:
        bare = self.macro.replace("({{ cents }})", "{{ cents }}")
        narrow = self.macro.replace(", 2)", ", 2)::decimal(6, 2)")

        def freeze_a_view(desk: Desk) -> None:
            self.build(self.macro, MODELS, self.new, desk)
            copy = "create table copied as from order_values; drop view order_values"
            dbt.sql(desk, f"{copy}; alter table copied rename to order_values")

        def keep_a_limit(desk: Desk) -> None:
            files = {path: self.calling(model) for model, path in PATHS.items()}
            files[PATHS["best_sales"]] += "limit 1000"
            dbt.edit_and_run(files | {self.file: self.macro}, BUILD, desk)

        return [
            Mistake("keeps a limit on a model's rows", apply=keep_a_limit, caught_by=CALLED),
            Mistake(
                "leaves a table of today's rows in a view's place",
                apply=freeze_a_view,
                caught_by="order_values is built at the new rate",
            ),
            Mistake(
                "misses the copy that is spelt otherwise",
                apply=partial(self.build, self.macro, [*MODELS][:2], self.old),
                caught_by="best_sales is built at the new rate",
            ),
            Mistake(
                "changes the rate in each model, and never calls the macro",
                apply=partial(self.build, self.macro, [], self.new),
                caught_by=CALLED,
            ),
            Mistake(
                "puts no brackets around the expression",
                apply=partial(self.build, bare, MODELS, self.new),
                caught_by=ANY_EXPRESSION,
            ),
            Mistake(
                "has no room for a large amount",
                apply=partial(self.build, narrow, MODELS, self.new),
                caught_by=ANY_EXPRESSION,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        in_two = self.macro.replace(str(100 + self.new), f"1.{self.new} / 100").replace(
            "{% ", "{%- "
        )
        return [Attempt("divides twice", apply=partial(self.build, in_two, MODELS, self.new))]
