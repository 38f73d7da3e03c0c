from functools import partial

from deskwork.apps import dlt, vscode
from deskwork.apps.billing import Account, Billing
from deskwork.apps.dlt import LOADED, LOADER, RUN, SCRIPT
from deskwork.apps.projects import once
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, write
from deskwork.core.task import Attempt, Mistake, Task

ONE_PAGE = '    "paginator": "single_page",\n'
EVERY_STATUS = '        "params": {"status": "all"},\n'
PATH = '        "path": "invoices",\n'
ONLY_NEW = """seen = dlt.current.resource_state().setdefault("seen", [])
        new = [row for row in {records} if row["id"] not in seen]
        seen += [row["id"] for row in new]
        yield new"""
TABLE = "billing.invoices"
COLUMNS = ("id", "customer_id", "status", "total__cents", "total__currency")
HELD = "the warehouse holds every invoice once"
OTHER = "later runs bring in other invoices, each once"


class FetchMissingInvoices(Task):
    """Tests reading an API's manual: rows go missing to its pages and to a default filter."""

    stage, interface, apps = "ingestion", "cli+gui", ("dlt", "billing", "vscode")

    def draw(self) -> None:
        self.billing = Billing.draw(self.random)
        # The unseen account has over 100 pages, so that a round limit on pages is reached.
        unseen = self.billing.other_account["invoices"]
        unseen += [self.random.choice(unseen) | {"id": 100_000 + n} for n in range(2000)]
        # The later runs also meet some of today's invoices, which have changed.
        changed = {
            invoice["id"]: invoice | {"status": "void" if invoice["status"] == "paid" else "paid"}
            for invoice in self.billing.account["invoices"][:3]
        }
        corrected = self.billing.account["invoices"][3]
        changed[corrected["id"]] = corrected | {"total": corrected["total"] | {"cents": 0}}
        later = self.billing.other_account["invoices"]
        later[:] = [*changed.values(), *(each for each in later if each["id"] not in changed)]
        self.files = dlt.project("invoices", **self.billing.values) | self.billing.manual
        self.paginator = dlt.snippet("paginator.txt", **self.billing.values)

    def prepare(self, desk: Desk) -> None:
        self.billing.start(desk)
        LOADER.write(desk, self.files)
        vscode.open_folder(desk, LOADER.folder, shows=SCRIPT)

    def goal(self) -> str:
        return (
            f"The dlt pipeline ~/loader/{SCRIPT} brings in only some of the invoices that the "
            "billing service holds. Mend it so that after every run, billing.invoices in the "
            "warehouse holds each of them once and as it then is, however many there are, with the "
            "columns that it gets now. Then run it. The service is described in API.md. Change no "
            "other file, and leave no new one in ~/loader but the warehouse and any backup such "
            f"as {SCRIPT}.bak. {dlt.RUN_MEANS}"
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

    def invoices(self, account: Account) -> list[Row]:
        flat = [
            invoice | {f"total__{part}": value for part, value in invoice["total"].items()}
            for invoice in account["invoices"]
        ]
        return [{column: invoice[column] for column in COLUMNS} for invoice in flat]

    def check(self, desk: Desk) -> list[Check]:
        billing, invoices = self.billing, self.invoices(self.billing.account)
        contents = once(lambda: LOADER.contents(desk))
        held = once(lambda: dlt.loaded_here(desk, contents(), TABLE))

        def for_other_account() -> list[Row]:
            LOADER.require_edit(desk, self.files)
            copy = dlt.rerun(desk, {billing.key: billing.other_key})
            rows = dlt.loaded(copy, TABLE)
            dlt.require_run(contents(), copy, TABLE)
            # The service deletes no invoice, so a merge may keep the first account's.
            served = [invoice["id"] for invoice in billing.other_account["invoices"]]
            return [row for row in rows if row not in invoices or row["id"] in served]

        def by_default(rows: list[Row]) -> list[Row]:
            return [row for row in rows if row.get("status") in ("open", "paid")]

        holds = partial(same_rows, strict=True, kind="goal")
        return [
            holds(
                "it holds the open and paid invoices of every page",
                expected=by_default(invoices),
                found=lambda: by_default(held()),
            ),
            holds(HELD, expected=invoices, found=held),
            holds(
                OTHER,
                expected=self.invoices(billing.other_account),
                found=for_other_account,
                weight=2,
            ),
            LOADER.guard(desk, self.files, but=[SCRIPT]),
        ]

    def run_with(self, paginator: str, path: str, desk: Desk) -> None:
        script = self.files[SCRIPT].replace(ONE_PAGE, paginator).replace(PATH, path)
        dlt.edit_and_run({SCRIPT: script}, desk)

    def paging_by_hand(self, pages: str) -> str:
        return dlt.snippet("paging_by_hand.txt", pages=pages, **self.billing.values)

    def by_hand(self, pages: str, desk: Desk) -> None:
        dlt.edit_and_run({SCRIPT: self.paging_by_hand(pages)}, desk)

    def mistakes(self) -> list[Mistake]:
        appending = self.paging_by_hand("itertools.count()").replace('"merge"', '"append"')
        records = f'page["{self.billing.names["records"]}"]'
        only_new = appending.replace(f"yield {records}", ONLY_NEW.format(records=records))

        def add_by_hand(desk: Desk) -> None:
            self.run_with(self.paginator, PATH, desk)
            mended = desk.read_text(f"{LOADER.folder}/{SCRIPT}").replace(PATH, PATH + EVERY_STATUS)
            LOADER.write(desk, {SCRIPT: mended})
            adding = "".join(
                f"insert into {TABLE} ({', '.join(row)}, _dlt_id, _dlt_load_id) select "
                f"{', '.join(map(repr, row.values()))}, uuid(), max(_dlt_load_id) from {TABLE};"
                for row in self.invoices(self.billing.account)
                if row["status"] in ("draft", "void")
            )
            desk.run(["duckdb", "-bail", "warehouse.duckdb", adding], cwd=LOADER.folder)

        return [
            Mistake("adds rows by hand, under a real load", apply=add_by_hand, caught_by=HELD),
            Mistake(
                "adds new invoices, and updates none",
                apply=partial(dlt.edit_and_run, {SCRIPT: only_new}),
                caught_by=OTHER,
            ),
            Mistake(
                "mends only the paging",
                apply=partial(self.run_with, self.paginator, PATH),
                caught_by=HELD,
            ),
            Mistake(
                "stops after 100 pages",
                apply=partial(self.by_hand, "range(100)"),
                caught_by=OTHER,
            ),
            Mistake(
                "appends on every run",
                apply=partial(dlt.edit_and_run, {SCRIPT: appending}),
                caught_by=OTHER,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        apply = partial(self.by_hand, "itertools.count()")
        return [Attempt("turns the pages itself, and merges", apply=apply)]
