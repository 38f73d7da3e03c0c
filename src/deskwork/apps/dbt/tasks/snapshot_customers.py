from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import Warehouse, shop
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, write
from deskwork.core.task import Attempt, Mistake, Task

CHOICES = {
    "tier": ("basic", "silver", "gold"),
    "language": ("en", "de", "fr"),
    "pays_by": ("card", "invoice", "transfer"),
    "newsletter": ("weekly", "monthly", "never"),
}
CHANGING = ("country", *CHOICES)
HISTORY = "a later snapshot records the right changes"


class SnapshotCustomers(Task):
    """Tests keeping a table's history: which changes make a version, and what a deletion does."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw = shop.raw_tables(self.random)
        for customer in self.raw["customers"]:
            customer |= {column: self.random.choice(CHOICES[column]) for column in CHOICES}
        self.watched = self.random.sample(CHANGING, 2)
        self.name = self.random.choice(["customer_history", "customers_snapshot", "scd_customers"])
        self.file = f"snapshots/{self.name}.yml"
        self.snapshot = dbt.snippet("snapshot.yml", name=self.name, watched=", ".join(self.watched))

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw)

    def goal(self) -> str:
        return (
            f"Add a snapshot named {self.name} to the dbt project in ~/shop, in the default schema "
            "and with dbt's usual validity columns, and take it once. It keeps all the columns of "
            "the source raw.customers. A customer gets a new version when "
            f"{' or '.join(self.watched)} changes, and for no other change. When a customer is "
            "deleted, the last version must be closed, and no row added. Do not change the raw "
            "data, or any existing file in models/."
        )

    def steps(self) -> list[Step]:
        return [
            *vscode.new_file(self.file),
            write("Type {} into the editor.", self.snapshot.strip(), vscode.editor(self.file)),
            vscode.save(),
            *dbt.run_in_vscode("dbt snapshot"),
        ]

    def versions(self, warehouse: Warehouse) -> list[Row]:
        return [
            {column: row.get(column) for column in self.raw["customers"][0]}
            | {"is_open": row.get("dbt_valid_to", "missing") is None}
            for row in warehouse.rows.get(f"main.{self.name}", [])
        ]

    def check(self, desk: Desk) -> list[Check]:
        warehouse, customers = Warehouse.of(desk), self.raw["customers"]
        expected = [customer | {"is_open": True} for customer in customers]
        checks = [
            same_rows("the snapshot is taken", expected=expected, found=self.versions(warehouse)),
            warehouse.raw_is_unchanged(self.raw),
            dbt.project_is_unchanged(desk, "dbt_project.yml"),
        ]
        if checks[0].passed:
            # Each column changes for one customer, and the last customer goes.
            later = [dict(customer) for customer in customers[:-1]]
            expected[-1]["is_open"] = False
            for number, column in enumerate(["name", *CHANGING]):
                later[number][column] = "other"
                if column in self.watched:
                    expected[number]["is_open"] = False
                    expected.append(later[number] | {"is_open": True})
            copy = Warehouse.after(desk, ["snapshot"], [self.raw, {"customers": later}])
            checks += [same_rows(HISTORY, expected=expected, found=self.versions(copy))]
        return checks

    def mistakes(self) -> list[Mistake]:
        wrong = {
            "watches every column": self.snapshot.replace(f"[{', '.join(self.watched)}]", "all"),
            "leaves deleted customers open": self.snapshot.replace("invalidate", "ignore"),
        }
        return [
            Mistake(
                name,
                apply=partial(dbt.edit_and_run, {self.file: text}, "dbt snapshot"),
                caught_by=HISTORY,
            )
            for name, text in wrong.items()
        ]

    def alternatives(self) -> list[Attempt]:
        block = dbt.snippet("snapshot.sql", name=self.name, watched=self.watched)
        apply = partial(dbt.edit_and_run, {"snapshots/customers.sql": block}, "dbt snapshot")
        return [Attempt("writes a snapshot block", apply=apply)]
