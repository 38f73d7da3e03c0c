from functools import partial

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DIALOG = "Create - Table"
# A table's name, and the names of its key and of its limited number.
TABLES = (
    ("returns", "return_id", "units"),
    ("ratings", "rating_id", "stars"),
    ("delays", "delay_id", "days"),
)


class CreateTableWithRules(Task):
    """Tests a table's columns and constraints, which are judged by the rows that they refuse."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.table, self.key, self.number = self.random.choice(TABLES)
        self.most = self.random.choice([5, 10] if self.number == "stars" else range(20, 95, 5))
        self.rule = f"{self.number} between 1 and {self.most}"

    def prepare(self, desk: Desk) -> None:
        self.before = pgadmin.open_wholesaler(desk, self.tables)

    def goal(self) -> str:
        return (
            f"In pgAdmin, create the empty table public.{self.table} with three integer columns, "
            f"none of which takes NULL: {self.key}, its primary key; order_id, which must refer "
            f"to a row of orders and may repeat; and {self.number}, which takes only 1 to "
            f"{self.most}. Change nothing else."
        )

    def steps(self) -> list[Step]:
        add_row = click('Click the "Add row" plus.', Find("button", "Add row", within=DIALOG))
        focused = Find("textbox", state="focused")
        # A list that has been chosen from is no longer offered as a combobox.
        next_list = Find("combobox", within=DIALOG, nth=0)
        columns = []
        for row, name in enumerate([self.key, "order_id", self.number]):
            switch, place = ("Not NULL?", 2 * row) if row else ("Primary key?", 1)
            columns += [
                add_row,
                write('Type {} as the new row\'s "Name".', name, focused),
                select('Choose {} as its "Data type".', "integer", Find("combobox", nth=-1)),
                click(f'Turn on "{switch}" in the row for "{name}".', Find("switch", nth=place)),
            ]
        return [
            moves.connect(),
            *moves.menu("Tables", "Create", "Table..."),
            write('Type {} in the "Name" field.', self.table, Find("textbox", "Name")),
            moves.tab("Columns", DIALOG),
            *columns,
            moves.tab("Constraints", DIALOG),
            moves.tab("Check", DIALOG),
            add_row,
            write('Type {} under "Check".', self.rule, Find("textbox", within=DIALOG, nth=1)),
            moves.tab("Foreign Key", DIALOG),
            add_row,
            click('Open the "Columns" tab below the new row.', Find("tab", "Columns", nth=1)),
            select('Choose {} as the "Local column".', "order_id", next_list),
            select('Choose {} for "References".', "public.orders", next_list),
            select('Choose {} for "Referencing".', "order_id", next_list),
            click('Click the "Add" button.', Find("button", "Add")),
            moves.save(),
            wait_for("Wait until the Object Explorer shows {}.", "Tables (4)"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        def tried(name: str, state: str | None, *rows: str) -> Check:
            insert = f"insert into public.{self.table} ({self.key}, order_id, {self.number}) values"
            found = [postgres.refusal(desk, f"{insert} {values}") for values in rows]
            return Check.equal(name, expected=[state] * len(rows), found=found)

        where = f"table_schema = 'public' and table_name = '{self.table}'"
        columns = f"select column_name, data_type from information_schema.columns where {where}"
        key = (
            "select attname from pg_index join pg_attribute on attrelid = indrelid "
            f"and attnum = any(indkey) where indisprimary and indrelid = '{self.table}'::regclass"
        )
        names = (self.key, "order_id", self.number)
        # With it come its constraints and sequence, and the dialog may index the foreign key.
        own = [f"* public.{self.table}", f"* public.{self.table}[ _]*", "INDEX public.fki_*"]
        good = ", ".join(f"({n}, 50001, {n})" for n in range(1, self.most + 1))
        return [
            same_rows(
                "it has the three integer columns",
                expected=[{"column_name": name, "data_type": "integer"} for name in names],
                found=postgres.rows(desk, columns),
            ),
            same_rows("it is empty", expected=[], found=postgres.rows(desk, f"table {self.table}")),
            same_rows(
                "it has its key", expected=[{"attname": self.key}], found=postgres.rows(desk, key)
            ),
            tried("it takes good rows", None, good),
            tried("it refuses NULL", "23502", "(1, null, 1)", "(1, 50001, null)"),
            tried("it refuses an unknown order", "23503", "(1, 50000, 1)"),
            tried(
                "it keeps to the range", "23514", "(1, 50001, 0)", f"(1, 50001, {self.most + 1})"
            ),
            self.before.unchanged(desk, but=own),
        ]

    def create(self, old: str, new: str, desk: Desk) -> None:
        statement = (
            f"create table {self.table} ({self.key} integer primary key, "
            "order_id integer not null references orders, "
            f"{self.number} integer not null check ({self.rule}))"
        )
        postgres.sql(desk, statement.replace(old, new))

    def alternatives(self) -> list[Attempt]:
        serial = partial(self.create, "integer primary", "serial primary")
        return [Attempt("numbers the rows from a sequence", apply=serial)]

    def mistakes(self) -> list[Mistake]:
        strict = f"{self.number} > 0 and {self.number} < {self.most}"
        return [
            Mistake(
                "has no foreign key",
                apply=partial(self.create, " references orders", ""),
                caught_by="it refuses an unknown order",
            ),
            Mistake(
                "refuses the highest value",
                apply=partial(self.create, self.rule, strict),
                caught_by="it takes good rows",
            ),
            Mistake(
                "trusts the check to refuse NULL",
                apply=partial(self.create, "not null check", "check"),
                caught_by="it refuses NULL",
            ),
        ]
