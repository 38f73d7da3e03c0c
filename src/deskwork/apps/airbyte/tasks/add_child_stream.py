from functools import partial

from deskwork.apps import airbyte, vscode
from deskwork.apps.airbyte import CONNECTORS, MANIFEST, RUN, SYNCED
from deskwork.apps.billing import Account, Billing
from deskwork.apps.projects import Contents, once
from deskwork.apps.tables import Row, same_rows, with_types
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, write
from deskwork.core.task import Attempt, Mistake, Task

# In the manifest's order: each stream's columns, then its inner list and two of that list's fields.
PARENTS = {
    "customers": (("id", "name", "country"), "payments", "method", "amount_cents"),
    "invoices": (("id", "customer_id", "status"), "lines", "item", "quantity"),
}
IDS = {"id", "customer_id"}
PAGING = '      paginator: {$ref: "#/definitions/paginator"}\n'
HELD = "the new table holds every record, with its parent"
AS_BEFORE = "the present streams give the same tables"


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
            f"API.md lists for them, numbers as numbers, and the {self.one}'s id in a column "
            f"{self.link}. The present streams must give the same tables as now. Add no other "
            "stream, change no other file, and leave no new one in ~/connectors but the warehouse "
            f"and any backup such as {MANIFEST}.bak. {airbyte.SYNCED_MEANS}"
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

    def records(self, account: Account) -> list[Row]:
        return [
            record | {self.link: parent["id"]}
            for parent in account[self.parent]
            for record in account[f"{self.parent}/{parent['id']}/{self.child}"]
        ]

    def held(self, contents: Contents) -> list[Row]:
        rows = airbyte.synced(contents, f"billing.{self.name}")
        kept = [{column: row[column] for column in self.columns if column in row} for row in rows]
        # The parent's id is made by a template, so it may well be text.
        return [*with_types(kept, {self.link: "integer"})]

    def altered(self, contents: Contents, account: Account) -> list[str]:
        """The present streams whose tables are not as a sync made them before."""
        return [
            stream
            for stream, (columns, *_) in PARENTS.items()
            if not same_rows(
                stream,
                expected=[{column: row[column] for column in columns} for row in account[stream]],
                found=partial(
                    airbyte.synced, contents, f"billing.{stream}", IDS.intersection(columns)
                ),
                strict=True,
            ).passed
        ]

    def for_other_account(self, desk: Desk) -> list[Row]:
        CONNECTORS.require_edit(desk, self.files)
        contents = airbyte.sync_other_account(desk, self.billing, must_work=True)
        streams = {f"billing.{stream}" for stream in (*PARENTS, self.name)}
        extra = sorted(airbyte.data_tables(contents).difference(streams))
        if wrong := self.altered(contents, self.billing.other_account) + extra:
            raise UnreadableError(f"it also changes or adds {', '.join(wrong)}")
        return self.held(contents)

    def check(self, desk: Desk) -> list[Check]:
        contents, account = once(lambda: CONNECTORS.contents(desk)), self.billing.account

        def altered() -> list[str]:
            has_synced = not all(map(airbyte.is_own, contents().rows))
            return self.altered(contents(), account) if has_synced else []

        holds = partial(same_rows, strict=True, kind="goal")
        return [
            holds(HELD, expected=self.records(account), found=lambda: self.held(contents())),
            holds(
                "it works for another account",
                expected=self.records(self.billing.other_account),
                found=partial(self.for_other_account, desk),
            ),
            Check.equal(AS_BEFORE, expected=[], found=altered, kind="guard"),
            CONNECTORS.guard(desk, self.files, but=[MANIFEST]),
        ]

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        airbyte.edit_and_run({MANIFEST: self.files[MANIFEST] + self.stream.replace(old, new)}, desk)

    def mistakes(self) -> list[Mistake]:
        widened = self.files[MANIFEST].replace("customer_id", "total: {type: object}, customer_id")
        return [
            Mistake(
                "reads one page for each parent",
                apply=partial(self.run_with, PAGING, ""),
                caught_by=HELD,
            ),
            Mistake(
                "gives a present stream another column",
                apply=partial(airbyte.edit_and_run, {MANIFEST: widened + self.stream}),
                caught_by=AS_BEFORE,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        stream = self.stream.replace(
            f"{self.link}: {{type: integer", f"{self.link}: {{type: string"
        )
        stream = stream.replace("stream_partition.parent", "stream_slice['parent']")
        stream = stream.replace("    primary_key: id\n", "")
        apply = partial(airbyte.edit_and_run, {MANIFEST: self.files[MANIFEST] + stream})
        return [Attempt("uses slices and no key, and keeps the parent's id as text", apply=apply)]
