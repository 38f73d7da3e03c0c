from functools import partial

from deskwork.apps import airbyte, vscode
from deskwork.apps.airbyte import CONNECTORS, MANIFEST, RUN, SYNCED
from deskwork.apps.billing import Account, Billing
from deskwork.apps.projects import Contents
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, write
from deskwork.core.task import Attempt, Mistake, Task

# In the manifest's order: each stream's columns, then its inner list and two of that list's fields.
PARENTS = {
    "customers": (("id", "name", "country"), "payments", "method", "amount_cents"),
    "invoices": (("id", "customer_id", "status"), "lines", "item", "quantity"),
}
PAGING = '      paginator: {$ref: "#/definitions/paginator"}\n'
HELD = "the new table holds every record, with its parent"


class AddChildStream(Task):
    """Tests extending a low-code connector with a stream that is fetched once for each parent."""

    stage, interface, apps = "ingestion", "cli+gui", ("airbyte", "billing", "vscode")

    def draw(self) -> None:
        self.billing = Billing.draw(self.random)
        self.files = airbyte.billing_project(self.billing, "two_streams.yaml")
        self.parent = self.random.choice([*PARENTS])
        _, self.child, text, number = PARENTS[self.parent]
        self.one = self.parent.removesuffix("s")
        self.name = f"{self.one}_{self.child}"
        self.link = f"{self.one}_{self.random.choice(['id', 'ref', 'no'])}"
        self.columns = ("id", text, number, self.link)
        self.stream = airbyte.snippet(
            "child_stream.yaml", name=self.name, parent=self.parent, child=self.child,
            position=[*PARENTS].index(self.parent), link=self.link, text=text, number=number,
        )  # fmt: skip

    def prepare(self, desk: Desk) -> None:
        self.billing.start(desk)
        CONNECTORS.write(desk, self.files)
        vscode.open_folder(desk, CONNECTORS.folder, shows=MANIFEST)

    def goal(self) -> str:
        return (
            f"Add a stream named {self.name} to the Airbyte connector ~/connectors/{MANIFEST}, and "
            f"run sync.py. It holds all the {self.child} of every {self.one}, with each field that "
            f"API.md lists for them, and the {self.one}'s id in a column {self.link}. The present "
            "streams must give the same tables as now. Change no other file."
        )

    def steps(self) -> list[Step]:
        return [
            *vscode.open_file("API.md"),
            *vscode.open_file(MANIFEST),
            write(
                "At the end of the file, add {}.",
                self.stream,
                vscode.editor(MANIFEST),
                replace=False,
            ),
            vscode.save(),
            vscode.open_terminal(),
            *vscode.run(RUN, until=SYNCED),
        ]

    def compare(self, name: str, contents: Contents, account: Account) -> Check:
        expected = [
            record | {self.link: parent["id"]}
            for parent in account[self.parent]
            for record in account[f"{self.parent}/{parent['id']}/{self.child}"]
        ]
        return same_rows(
            name, expected=expected, found=contents.columns(f"billing.{self.name}", self.columns)
        )

    def check(self, desk: Desk) -> list[Check]:
        contents, account = CONNECTORS.contents(desk), self.billing.account
        checks = [
            self.compare(HELD, contents, account),
            CONNECTORS.is_unchanged(desk, self.files, but=[MANIFEST]),
        ]
        for stream, (columns, *_) in PARENTS.items():
            expected = [{column: row[column] for column in columns} for row in account[stream]]
            found = contents.columns(f"billing.{stream}", columns)
            checks += [same_rows(f"{stream} is as before", expected=expected, found=found)]
        if checks[0].passed:
            other = airbyte.sync_other_account(desk, self.billing)
            checks += [
                self.compare("it works for another account", other, self.billing.other_account)
            ]
        return checks

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        airbyte.edit_and_run({MANIFEST: self.files[MANIFEST] + self.stream.replace(old, new)}, desk)

    def mistakes(self) -> list[Mistake]:
        own_id = partial(
            self.run_with, 'value: "{{ stream_partition.parent }}"', 'value: "{{ record.id }}"'
        )
        return [
            Mistake(
                "reads one page for each parent",
                apply=partial(self.run_with, PAGING, ""),
                caught_by=HELD,
            ),
            Mistake("gives the record's id for its parent's", apply=own_id, caught_by=HELD),
        ]

    def alternatives(self) -> list[Attempt]:
        as_text = partial(
            self.run_with, f"{self.link}: {{type: integer}}", f"{self.link}: {{type: string}}"
        )
        return [Attempt("keeps the parent's id as text", apply=as_text)]
