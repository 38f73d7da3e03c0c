import re
from functools import partial

from deskwork.apps import dbt, vscode
from deskwork.apps.dbt import shop
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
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
DELETION = "it closes a deleted customer's version"


class SnapshotCustomers(Task):
    """Tests keeping a table's history: which changes make a version, and what a deletion does."""

    stage, interface, apps = "transformation", "cli+gui", ("dbt", "vscode")

    def draw(self) -> None:
        self.raw, self.unseen = shop.raw_tables(self.random), shop.raw_tables(self.random)
        for customer in self.raw["customers"] + self.unseen["customers"]:
            customer |= {column: self.random.choice(CHOICES[column]) for column in CHOICES}
        shop.outgrow_limits(self.unseen)
        self.watched = self.random.sample(CHANGING, 2)
        self.name = self.random.choice(["customer_history", "customers_snapshot", "scd_customers"])
        self.file = f"snapshots/{self.name}.yml"
        self.snapshot = dbt.snippet("snapshot.yml", name=self.name, watched=", ".join(self.watched))

    def prepare(self, desk: Desk) -> None:
        dbt.open_in_vscode(desk, self.raw)

    def goal(self) -> str:
        return (
            f"Add a snapshot named {self.name} to the dbt project in ~/shop, in the default schema "
            "and with dbt's usual validity columns, and take it. It keeps all the columns of "
            "the source raw.customers. A customer gets a new version when "
            f"{' or '.join(self.watched)} changes, and for no other change. When a customer is "
            "deleted, the last version must be closed, and no row added. Change no raw data, "
            "and nothing in the existing files but the settings for snapshots in dbt_project.yml. "
            f"{dbt.BUILT_MEANS}"
        )

    def steps(self) -> list[Step]:
        return [
            *vscode.new_file(self.file),
            write("Type {} into the editor.", self.snapshot.strip(), vscode.editor(self.file)),
            vscode.save(),
            *dbt.run_in_vscode("dbt snapshot"),
        ]

    def versions(self, rows: list[Row]) -> list[Row]:
        # The next snapshot finds the version that it closes by this id.
        ids = [str(row["dbt_scd_id"]) for row in rows if "dbt_scd_id" in row]
        if len({*ids}) < len(ids) or not all(re.fullmatch("[0-9a-f]{32}", each) for each in ids):
            raise UnreadableError("not every version has a hash of its own as its dbt_scd_id")
        stamped = (row for row in rows if "dbt_updated_at" in row)
        if any(row["dbt_updated_at"] != row.get("dbt_valid_from") for row in stamped):
            raise UnreadableError("a version's dbt_updated_at is not its dbt_valid_from")
        return [
            {column: value for column, value in row.items() if not column.startswith("dbt_")}
            | {"has_start": bool(row.get("dbt_valid_from"))}
            | {"is_open": row.get("dbt_valid_to", "missing") is None}
            for row in rows
        ]

    def check(self, desk: Desk) -> list[Check]:
        current, closed = ({"has_start": True, "is_open": is_open} for is_open in (True, False))
        # In the copy, each column changes for one customer, the last one goes and a new one comes.
        *kept, gone = self.unseen["customers"]
        kept.append(gone | {"customer_id": 9001})
        later = [dict(customer) for customer in kept]
        history = [customer | current for customer in kept]
        for number, column in enumerate(["name", *CHANGING]):
            later[number][column] = "other"
            if column in self.watched:
                history[number] |= closed
                history.append(later[number] | current)
        # A model of that name is no snapshot.
        command = (
            f"dbt build --select +{self.name} --exclude {self.name},resource_type:model"
            " --exclude-resource-type test"
        )
        built, name = dbt.warehouse(desk), f"main.{self.name}"
        again = dbt.rerun(desk, command, [self.unseen, {"customers": later}], keeps_raw=True)

        def recorded(of_gone: bool) -> list[Row]:
            rows = self.versions(again().table(name))
            return [r for r in rows if (r.get("customer_id") == gone["customer_id"]) == of_gone]

        holds = partial(same_rows, strict=True, kind="goal")
        return [
            holds(
                "the snapshot is taken",
                expected=[customer | current for customer in self.raw["customers"]],
                found=lambda: self.versions(dbt.as_built(built, again, name)),
            ),
            holds(HISTORY, expected=history, found=partial(recorded, False), weight=2),
            holds(DELETION, expected=[gone | closed], found=partial(recorded, True)),
            *dbt.guards(desk, built, self.raw, but=[dbt.SETTINGS], may_add=True),
            dbt.settings_guard(desk, "snapshots", "snapshot-paths"),
        ]

    def mistakes(self) -> list[Mistake]:
        wrong = [
            ("watches every column", f"[{', '.join(self.watched)}]", "all", HISTORY),
            ("adds a row for a deletion", "invalidate", "new_record", DELETION),
        ]
        edits = [
            (name, {self.file: self.snapshot.replace(old, new)}, check)
            for name, old, new, check in wrong
        ]
        block = dbt.snippet("snapshot.sql", name=self.name, watched=self.watched)
        limited = block.replace("{% endsnapshot", "limit 1000\n{% endsnapshot")
        edits.append(("keeps a limit on its rows", {"snapshots/customers.sql": limited}, HISTORY))
        return [
            Mistake(name, apply=partial(dbt.edit_and_run, files, "dbt snapshot"), caught_by=check)
            for name, files, check in edits
        ]

    def alternatives(self) -> list[Attempt]:
        block = dbt.snippet("snapshot.sql", name=self.name, watched=self.watched)
        apply = partial(dbt.edit_and_run, {"snapshots/customers.sql": block}, "dbt snapshot")
        return [Attempt("writes a snapshot block", apply=apply)]
