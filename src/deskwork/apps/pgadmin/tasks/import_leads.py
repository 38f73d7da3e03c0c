from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, scroll, select, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DIALOG = "Import/Export data"
# Windows-1252 has these letters and this apostrophe where Latin-1 has control codes.
CONTACTS = ("Šimon Král", "Zoë O\u2019Neill", "Žiga Novak", "Søren Bach", "Inês Melo", "Jörg Weiß")
RIGHT = "the new leads have the file's values"
KEPT = "the old leads are as they were"


class ImportLeads(Task):
    """Tests the import dialog on a file that fits none of its defaults."""

    stage, interface, apps = "ingestion", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.delimiter = self.random.choice(";|")
        self.unknown = self.random.choice(["n/a", "unknown", "?"])
        self.file = f"Downloads/{self.random.choice(['ghent', 'graz', 'porto'])}_fair_leads.csv"
        leads: wholesaler.Rows = [
            {
                "lead_no": number,
                "shop": " ".join(map(self.random.choice, (wholesaler.OWNERS, wholesaler.SHOPS))),
                "city": self.random.choice(wholesaler.CITIES),
                "contact": self.random.choice([*CONTACTS, None]),
                "employees": self.random.randint(1, 30) if self.random.random() < 0.8 else None,
            }
            for number in range(1, self.random.randint(70, 90))
        ]
        self.tables["leads"], self.new = leads[:12], leads[12:]
        for lead, contact in zip(self.new, [*CONTACTS, None], strict=False):
            lead["contact"] = contact
        self.new[0]["employees"] = leads[0]["contact"] = None

    def prepare(self, desk: Desk) -> None:
        cells = [[self.unknown if v is None else str(v) for v in row.values()] for row in self.new]
        lines = [["Lead", "Shop", "City", "Contact", "Staff"], *cells]
        text = "".join(f"{self.delimiter.join(line)}\r\n" for line in lines)
        desk.write(self.file, text.encode("cp1252"))
        self.before = pgadmin.open_wholesaler(desk, self.tables, "leads")

    def goal(self) -> str:
        return (
            f"In pgAdmin, add the leads in /home/user/{self.file} to the table leads. The file "
            f'is in Windows-1252, has a heading, and has "{self.delimiter}" between its fields. '
            f'Where it says "{self.unknown}", the table must hold NULL. Keep the leads that are '
            "there, and change nothing else in the database."
        )

    def steps(self) -> list[Step]:
        return [
            moves.connect(),
            *moves.menu("leads", "Import/Export Data..."),
            write(
                'Type {} as the "Filename".', f"/home/user/{self.file}", Find("textbox", "Filename")
            ),
            select(
                'Choose {} as the "Encoding".', "WIN1252", Find("combobox", within=DIALOG, nth=1)
            ),
            moves.tab("Options", DIALOG),
            click('Turn on the "Header" switch.', Find("switch", "Header")),
            select(
                'Choose {} as the "Delimiter".',
                self.delimiter,
                Find("combobox", within=DIALOG, nth=0),
            ),
            scroll("Scroll the options down.", 360, Find("region", "options")),
            write('Type {} as the "NULL String".', self.unknown, Find("textbox", "NULL String")),
            click('Click the "OK" button.', Find("button", "OK")),
            wait_for("Wait for the notice {}.", "Process completed"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        old = self.tables["leads"]
        is_old = f"lead_no between 1 and {len(old)}"

        def found(columns: str, condition: str) -> partial[wholesaler.Rows]:
            query = f"select {columns} from leads where {condition}"
            return partial(postgres.typed_rows, desk, query)

        return [
            same_rows(
                "every lead in the file is added",
                expected=[{"lead_no": lead["lead_no"]} for lead in self.new],
                found=found("lead_no", f"not {is_old}"),
                strict=True,
                kind="goal",
            ),
            same_rows(
                RIGHT,
                expected=self.new,
                found=found("*", f"not {is_old}"),
                strict=True,
                kind="goal",
                weight=2,
            ),
            same_rows(KEPT, expected=old, found=found("*", is_old), strict=True, kind="guard"),
            self.before.unchanged(desk, but=["TABLE DATA public.leads"], kind="guard"),
        ]

    def copy(self, desk: Desk, encoding: str = "WIN1252", first: str = "", then: str = "") -> None:
        options = f"delimiter '{self.delimiter}', null '{self.unknown}', encoding '{encoding}'"
        source = f"'/home/user/{self.file}' (format csv, header, {options})"
        postgres.sql(desk, f"{first}; copy leads from {source}; {then}")

    def alternatives(self) -> list[Attempt]:
        def through_text(desk: Desk) -> None:
            options = f"format csv, header, delimiter '{self.delimiter}', encoding 'WIN1252'"
            postgres.sql(
                desk,
                "create table lines (a text, b text, c text, d text, e text);"
                f"copy lines from '/home/user/{self.file}' ({options});"
                f"insert into leads select a::int, b, c, nullif(d, '{self.unknown}'), "
                f"nullif(e, '{self.unknown}')::int from lines; drop table lines",
            )

        return [Attempt("goes through a table of text, which it drops", apply=through_text)]

    def mistakes(self) -> list[Mistake]:
        emptied = "update leads set contact = '' where contact is null and lead_no > 12"
        return [
            Mistake(
                "reads it as Latin-1", apply=partial(self.copy, encoding="LATIN1"), caught_by=RIGHT
            ),
            Mistake(
                "has empty text for NULL", apply=partial(self.copy, then=emptied), caught_by=RIGHT
            ),
            Mistake(
                "empties the table first",
                apply=partial(self.copy, first="truncate leads"),
                caught_by=KEPT,
            ),
        ]
