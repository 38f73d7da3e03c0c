from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, scroll, select, wait_for, write
from deskwork.core.task import Mistake, Task

DIALOG = "Import/Export data"
# Windows-1252 has these letters and this apostrophe where Latin-1 has control codes.
CONTACTS = ("Šimon Král", "Zoë O\u2019Neill", "Žiga Novak", "Søren Bach", "Inês Melo", "Jörg Weiß")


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
        def visible(rows: wholesaler.Rows) -> wholesaler.Rows:  # Else "" would pass for NULL.
            return [{k: "(null)" if v is None else v for k, v in row.items()} for row in rows]

        return [
            same_rows(
                "the table holds the old leads and the new",
                expected=visible(self.tables["leads"] + self.new),
                found=visible(postgres.rows(desk, "table leads") or []),
            ),
            self.before.unchanged(desk, but=["TABLE DATA public.leads"]),
        ]

    def copy(self, desk: Desk, encoding: str = "WIN1252", first: str = "") -> None:
        options = f"delimiter '{self.delimiter}', null '{self.unknown}', encoding '{encoding}'"
        source = f"'/home/user/{self.file}' (format csv, header, {options})"
        postgres.sql(desk, f"{first}; copy leads from {source}")

    def mistakes(self) -> list[Mistake]:
        wrong_rows = "the table holds the old leads and the new"
        return [
            Mistake(
                "reads it as Latin-1",
                apply=partial(self.copy, encoding="LATIN1"),
                caught_by=wrong_rows,
            ),
            Mistake(
                "empties the table first",
                apply=partial(self.copy, first="truncate leads"),
                caught_by=wrong_rows,
            ),
        ]
