from functools import partial

from deskwork.apps import airbyte, vscode
from deskwork.apps.airbyte import CONNECTORS, MANIFEST, RUN, SYNCED
from deskwork.apps.billing import PORT, Account, Billing
from deskwork.apps.projects import Contents
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, write
from deskwork.core.task import Mistake, Task

HELD = "the warehouse holds every invoice, in the old columns"


class MoveToNewApiVersion(Task):
    """Tests mending a low-code connector after its API changed, so that its table does not."""

    stage, interface, apps = "ingestion", "cli+gui", ("airbyte", "billing", "vscode")

    def draw(self) -> None:
        self.billing = Billing.draw(self.random)
        self.files = airbyte.billing_project(self.billing, "version_1.yaml")
        self.old_columns = airbyte.snippet("old_columns.yaml")
        names = self.billing.names
        by_key = f"type: ApiKeyAuthenticator\n          header: {names['header']}"
        # From the bottom up, so that the line numbers hold.
        self.edits = {
            "field_path: [invoices]": f"field_path: [{names['records']}]",
            "type: BearerAuthenticator": by_key,
            f"{PORT}/v1": f"{PORT}/v2",
        }

    def prepare(self, desk: Desk) -> None:
        self.billing.start(desk)
        CONNECTORS.write(desk, self.files)
        vscode.open_folder(desk, CONNECTORS.folder, shows=MANIFEST)

    def goal(self) -> str:
        return (
            "~/connectors/sync.py has failed since the billing service changed its API, which is "
            f"described in API.md. Mend the Airbyte connector in {MANIFEST} and run the sync. "
            "billing.invoices must get every invoice, in just the columns that the manifest "
            "declares now, since reports depend on them. Change no other file."
        )

    def steps(self) -> list[Step]:
        steps = [*vscode.open_file("API.md"), *vscode.open_file(MANIFEST)]
        lines = self.files[MANIFEST].splitlines(keepends=True)
        for old, new in self.edits.items():
            [number] = [number for number, line in enumerate(lines, 1) if old in line]
            steps += vscode.replace_line(MANIFEST, number, lines[number - 1].replace(old, new))
        return [
            *steps,
            write(
                "At the end of the file, add {}.",
                self.old_columns,
                vscode.editor(MANIFEST),
                replace=False,
            ),
            vscode.save(),
            vscode.open_terminal(),
            *vscode.run(RUN, until=SYNCED),
        ]

    def compare(self, name: str, contents: Contents, account: Account) -> Check:
        expected = [
            {column: invoice[column] for column in ("id", "customer_id", "status")}
            | {"total_cents": invoice["total"]["cents"], "currency": invoice["total"]["currency"]}
            for invoice in account["invoices"]
        ]
        found = [
            {column: value for column, value in row.items() if not column.startswith("_airbyte")}
            for row in contents.rows.get("billing.invoices", [])
        ]
        return same_rows(name, expected=expected, found=found)

    def check(self, desk: Desk) -> list[Check]:
        checks = [
            self.compare(HELD, CONNECTORS.contents(desk), self.billing.account),
            CONNECTORS.is_unchanged(desk, self.files, but=[MANIFEST]),
        ]
        if checks[0].passed:
            other = airbyte.sync_other_account(desk, self.billing)
            checks += [
                self.compare("it works for another account", other, self.billing.other_account)
            ]
        return checks

    def run_with(self, ending: str, desk: Desk) -> None:
        manifest = self.files[MANIFEST]
        for old, new in self.edits.items():
            manifest = manifest.replace(old, new)
        airbyte.edit_and_run({MANIFEST: manifest + ending}, desk)

    def mistakes(self) -> list[Mistake]:
        in_euros = self.old_columns.replace("{{ record.total.currency }}", "EUR")
        return [
            Mistake(
                "leaves the moved fields empty", apply=partial(self.run_with, ""), caught_by=HELD
            ),
            Mistake(
                "takes all to be in euros", apply=partial(self.run_with, in_euros), caught_by=HELD
            ),
        ]
