from functools import partial

from deskwork.apps import dlt, vscode
from deskwork.apps.billing import Account, Billing
from deskwork.apps.dlt import LOADED, LOADER, RUN, SCRIPT
from deskwork.apps.projects import Contents
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, write
from deskwork.core.task import Attempt, Mistake, Task

ONE_PAGE = '    "paginator": "single_page",\n'
EVERY_STATUS = '        "params": {"status": "all"},\n'
PATH = '        "path": "invoices",\n'
COLUMNS = ("id", "customer_id", "status", "total__cents", "total__currency")
HELD = "the warehouse holds every invoice once"


class FetchMissingInvoices(Task):
    """Tests reading an API's manual: rows go missing to its pages and to a default filter."""

    stage, interface, apps = "ingestion", "cli+gui", ("dlt", "billing", "vscode")

    def draw(self) -> None:
        self.billing = Billing.draw(self.random)
        self.files = dlt.project("invoices", **self.billing.values) | self.billing.manual
        self.paginator = dlt.snippet("paginator.txt", **self.billing.values)

    def prepare(self, desk: Desk) -> None:
        self.billing.start(desk)
        LOADER.write(desk, self.files)
        vscode.open_folder(desk, LOADER.folder, shows=SCRIPT)

    def goal(self) -> str:
        return (
            f"The dlt pipeline ~/loader/{SCRIPT} brings in only some of the invoices that the "
            "billing service holds. Mend it so that billing.invoices in the warehouse gets every "
            "one of them once, however many there are, with the columns that it gets now. Then "
            "run it. The service is described in API.md. Change no other file."
        )

    def steps(self) -> list[Step]:
        return [
            *vscode.open_file("API.md"),
            *vscode.open_file(SCRIPT),
            *vscode.replace_line(SCRIPT, 9, self.paginator),
            *vscode.go_to_line(SCRIPT, 16),
            write("Type {}.", EVERY_STATUS),
            vscode.save(),
            vscode.open_terminal(),
            *vscode.run(RUN, until=LOADED),
        ]

    def compare(self, name: str, contents: Contents, account: Account) -> Check:
        flat = [
            invoice | {f"total__{part}": value for part, value in invoice["total"].items()}
            for invoice in account["invoices"]
        ]
        expected = [{column: invoice[column] for column in COLUMNS} for invoice in flat]
        return same_rows(
            name, expected=expected, found=contents.columns("billing.invoices", COLUMNS)
        )

    def check(self, desk: Desk) -> list[Check]:
        checks = [
            self.compare(HELD, LOADER.contents(desk), self.billing.account),
            LOADER.is_unchanged(desk, self.files, but=[SCRIPT]),
        ]
        if checks[0].passed:
            with LOADER.copy(desk, {self.billing.key: self.billing.other_key}) as copy:
                dlt.run_copy(desk, copy)
                contents = copy.contents(desk)
            checks += [
                self.compare("it works for another account", contents, self.billing.other_account)
            ]
        return checks

    def run_with(self, paginator: str, path: str, desk: Desk) -> None:
        script = self.files[SCRIPT].replace(ONE_PAGE, paginator).replace(PATH, path)
        dlt.edit_and_run({SCRIPT: script}, desk)

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "mends only the paging",
                apply=partial(self.run_with, self.paginator, PATH),
                caught_by=HELD,
            ),
            Mistake(
                "mends only the filter",
                apply=partial(self.run_with, ONE_PAGE, PATH + EVERY_STATUS),
                caught_by=HELD,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        in_path = PATH.replace("invoices", "invoices?status=all")
        return [
            Attempt(
                "puts the filter in the path", apply=partial(self.run_with, self.paginator, in_path)
            )
        ]
