import json
from collections.abc import Mapping, Sequence
from functools import partial

from deskwork.apps import openrefine
from deskwork.apps.openrefine import Project, moves, operations
from deskwork.apps.openrefine.projects import Operation, cut
from deskwork.apps.openrefine.suppliers import TOWNS, Supplier, draw_suppliers
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

INVOICES, SUPPLIERS = "invoices", "suppliers"
NAMES, ACCOUNTS = "each invoice has its supplier's name", "each invoice has its supplier's account"
ACCOUNT = f'cross(value, "{SUPPLIERS}", "name")[0].cells.account.value'
TYPED_AND_TOWN = 'value + "/" + cells.town.value'


def merging(supplier: Supplier) -> list[Step]:
    name = supplier.name
    # Spellings that differ only in their spaces look the same in the list of elements.
    if all(text.split() != name.split() for text in supplier.loose):
        return [click(f'Click "{name}" in its cluster.', Find("link", name))]
    return [
        click(f'Tick "Merge?" for {name}.', Find("checkbox", "Merge", within=name)),
        write("Make its new value {}.", name, Find("textbox", "New cell value", within=name)),
    ]


class UnifySupplierNames(Task):
    """Tests clustering spellings without merging different firms, and then joining two projects."""

    stage, interface, apps = "processing", "gui", ("openrefine",)

    def draw(self) -> None:
        draw = self.random
        self.suppliers = draw_suppliers(draw)
        accounts = [f"{number:05}" for number in draw.sample(range(100, 9999), len(self.suppliers))]
        self.register: list[Row] = [
            {"account": account, "name": s.name, "town": s.town, "former_name": s.former_name}
            for account, s in sorted(zip(accounts, self.suppliers, strict=True), key=lambda p: p[0])
        ]
        typed: list[tuple[str | None, str, str | None]] = [(None, draw.choice(TOWNS), None)] * 2
        for supplier in self.suppliers:
            spellings = [supplier.name] * supplier.is_ever_right + supplier.loose
            spellings = [text for text in spellings for _ in range(draw.randrange(2, 8))]
            spellings += [text for text in supplier.other for _ in range(draw.randrange(1, 4))]
            typed += [(text, supplier.town, supplier.name) for text in spellings]
        draw.shuffle(typed)
        self.invoices: list[Row] = [
            {"invoice": f"{n:06}", "supplier": text, "town": town, "net": draw.randrange(9999) / 4}
            for n, (text, town, _) in enumerate(typed, 4100)
        ]
        account_of = {row["name"]: row["account"] for row in self.register}
        self.right: list[Row] = [
            {"invoice": row["invoice"], "supplier": name, "account": account_of.get(name)}
            for row, (*_, name) in zip(self.invoices, typed, strict=True)
        ]

    def prepare(self, desk: Desk) -> None:
        openrefine.start(desk, Project(INVOICES, self.invoices), Project(SUPPLIERS, self.register))
        self.before = openrefine.read(desk)
        openrefine.open_page(desk, INVOICES)

    def goal(self) -> str:
        return (
            f"In OpenRefine's project {INVOICES}, people typed `supplier` carelessly, and some "
            "used a former name. `town` is always the supplier's true town. Replace each "
            f"`supplier` with exactly the `name` that the project {SUPPLIERS} has for the firm "
            "that is meant. Then add a column `account`, with that firm's account as text. Where "
            "an invoice has no supplier, both cells must be null. Change nothing else, not even "
            "the order of the rows, and leave no helper column or project. Stars, flags and the "
            f"order of columns in {INVOICES} do not matter."
        )

    def corrections(self, *, loose: bool) -> dict[str, str]:
        """Each name by what was typed for it and its town."""
        return {
            f"{text}/{supplier.town}": supplier.name
            for supplier in self.suppliers
            for text in supplier.other + supplier.loose * loose
        }

    def steps(self) -> list[Step]:
        pairs = json.dumps([*self.corrections(loose=False).items()])
        fitting = f"filter({pairs}, p, p[0] == {TYPED_AND_TOWN})"
        return [
            *moves.open_project(SUPPLIERS),
            click('Click "25", and read the register.', Find("link", "25")),
            *moves.open_project(INVOICES),
            *moves.menu("supplier", "Edit cells", "Cluster and edit..."),
            *(step for each in self.suppliers if each.loose for step in merging(each)),
            moves.push("Merge Selected & Close"),
            *moves.menu("supplier", "Facet", "Text facet"),
            *moves.transform("supplier", f"with({fitting}, f, if(f.length() > 0, f[0][1], value))"),
            *moves.add_column("supplier", "account", ACCOUNT),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = openrefine.read(desk)

        def column(name: str, column: str, weight: int) -> Check:
            return same_rows(
                name,
                expected=cut(self.right, "invoice", column),
                found=lambda: cut(now[INVOICES].rows, "invoice", column),
                strict=True,
                kind="goal",
                weight=weight,
            )

        spared = [f"{INVOICES}/cells/supplier", f"{INVOICES}/cells/account"]
        return [
            column(NAMES, "supplier", 2),
            column(ACCOUNTS, "account", 1),
            openrefine.unchanged(self.before, now, but=spared),
        ]

    def unify(
        self, names: Mapping[str, str], account: str, then: Sequence[Operation], desk: Desk
    ) -> None:
        editing = operations.mass_edit("supplier", names, by=TYPED_AND_TOWN)
        adding = operations.add_column("supplier", "account", account)
        openrefine.apply(desk, INVOICES, [editing, adding, *then])

    def mistakes(self) -> list[Mistake]:
        names = self.corrections(loose=True)
        first, second, one, other = self.suppliers[-6:-2]
        merged = names | {f"{text}/{other.town}": one.name for text in (other.name, *other.other)}
        townless = names | {f"{second.other[0]}/{second.town}": first.name}
        shouting = [operations.transform("town", "value.toUppercase()")]
        return [
            Mistake(name, apply=partial(self.unify, *given), caught_by=caught_by)
            for name, given, caught_by in [
                ("merges every cluster", (merged, ACCOUNT, ()), NAMES),
                ("overlooks the town", (townless, ACCOUNT, ()), NAMES),
                ("makes the accounts numbers", (names, f"{ACCOUNT}.toNumber()", ()), ACCOUNTS),
                ("edits the towns too", (names, ACCOUNT, shouting), openrefine.KEPT),
            ]
        ]

    def alternatives(self) -> list[Attempt]:
        accounts = {row["name"]: row["account"] for row in self.register}
        python = f"jython:return {accounts}.get(value)"
        backwards = ["net", "town", "account", "supplier", "invoice"]
        then: list[Operation] = [
            {"op": "core/column-reorder", "columnNames": backwards},
            {"op": "core/row-flag", "flagged": True, "engineConfig": {"facets": []}},
        ]
        editing = partial(self.unify, self.corrections(loose=True), python, then)
        return [Attempt("looks accounts up in Python, moves columns and flags rows", apply=editing)]
