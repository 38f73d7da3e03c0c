import re
from functools import partial

from deskwork.apps import airbyte, vscode
from deskwork.apps.airbyte import CONNECTORS, MANIFEST, RUN, SYNCED
from deskwork.apps.billing import PORT, Account, Billing
from deskwork.apps.projects import once
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, write
from deskwork.core.task import Attempt, Mistake, Task

TABLE, INTEGERS = "billing.invoices", ("id", "customer_id", "total_cents")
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
            "billing.invoices must get every invoice, in just the columns and types that the "
            "manifest declares now, since reports depend on them. Change no other file, and leave "
            f"no new one in ~/connectors but the warehouse and any backup such as {MANIFEST}.bak. "
            f"{airbyte.SYNCED_MEANS}"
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

    def invoices(self, account: Account) -> list[Row]:
        return [
            {column: invoice[column] for column in ("id", "customer_id", "status")}
            | {"total_cents": invoice["total"]["cents"], "currency": invoice["total"]["currency"]}
            for invoice in account["invoices"]
        ]

    def check(self, desk: Desk) -> list[Check]:
        invoices = self.invoices(self.billing.account)
        contents = once(lambda: CONNECTORS.contents(desk))
        typed = partial(airbyte.synced, table=TABLE, integers=INTEGERS)

        def for_other_account() -> list[Row]:
            CONNECTORS.require_edit(desk, self.files)
            return typed(airbyte.sync_other_account(desk, self.billing, must_work=True))

        holds = partial(same_rows, strict=True, kind="goal")
        return [
            holds(
                "the sync reaches every invoice",
                expected=[{"id": row["id"]} for row in invoices],
                found=lambda: [{"id": row.get("id")} for row in airbyte.synced(contents(), TABLE)],
            ),
            holds(HELD, expected=invoices, found=lambda: typed(contents())),
            holds(
                "it works for another account",
                expected=self.invoices(self.billing.other_account),
                found=for_other_account,
                weight=2,
            ),
            CONNECTORS.guard(desk, self.files, but=[MANIFEST]),
        ]

    def mended(self) -> str:
        manifest = self.files[MANIFEST]
        for old, new in self.edits.items():
            manifest = manifest.replace(old, new)
        return manifest

    def alternatives(self) -> list[Attempt]:
        header = f'request_headers: {{{self.billing.names["header"]}: "{{{{ config.api_key }}}}"}}'
        manifest = re.sub(r"authenticator:(\n {10}.*)+", header, self.mended())
        files = {MANIFEST: manifest + airbyte.snippet("flattened_columns.yaml")}
        apply = partial(airbyte.edit_and_run, files)
        return [Attempt("sends a plain header, and flattens the total", apply=apply)]

    def mistakes(self) -> list[Mistake]:
        decimal = self.mended().replace("total_cents: {type: integer", "total_cents: {type: number")
        wrong = {
            "leaves the moved fields empty": self.mended(),
            "turns the total into a decimal": decimal + self.old_columns,
        }
        return [
            Mistake(name, apply=partial(airbyte.edit_and_run, {MANIFEST: text}), caught_by=HELD)
            for name, text in wrong.items()
        ]
