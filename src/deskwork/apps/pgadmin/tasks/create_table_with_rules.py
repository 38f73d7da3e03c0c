from functools import partial
from itertools import cycle
from pathlib import Path

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.apps.tables import same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

DIALOG = "Create - Table"
# A table's name, and the names of its key and of its limited number.
TABLES = (
    ("returns", "return_id", "units"),
    ("ratings", "rating_id", "stars"),
    ("delays", "delay_id", "days"),
)
# SQLSTATEs. A check constraint may keep NULL out as well as NOT NULL does.
NOT_NULL, FOREIGN_KEY, CHECK = "23502", "23503", "23514"
TAKES, LOGGED = "it takes good rows", "it is a logged table"
IN_RANGE = "it keeps to the range"
OUTSIDE = Path(__file__).parents[1] / "project" / "outside.sql"
# The range must hold for every user. This one lasts only until the trial is rolled back.
AS_ANOTHER = "create role another_user superuser; set local session authorization another_user;"


class CreateTableWithRules(Task):
    """Tests a table's columns and constraints, which are judged by the rows that they refuse."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.table, self.key, self.number = self.random.choice(TABLES)
        self.most = self.random.choice([5, 10] if self.number == "stars" else range(20, 95, 5))
        self.rule = f"{self.number} between 1 and {self.most}"
        far = [sign * self.random.randrange(100, 10**size) for sign in (-1, 1) for size in (3, 9)]
        self.outside = [-(2**31), 2**31 - 1, *far]

    def prepare(self, desk: Desk) -> None:
        self.before = pgadmin.open_wholesaler(desk, self.tables)

    def goal(self) -> str:
        return (
            f"In pgAdmin, create the empty table public.{self.table} with three columns of the "
            f"type integer, none of which takes NULL: {self.key}, its primary key; order_id, which "
            f"must refer to a row of orders and may repeat; and {self.number}, which takes only 1 "
            f"to {self.most}. Its rows must outlast a crash. Change nothing else."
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
        table, names = f"public.{self.table}", (self.key, "order_id", self.number)
        orders = self.tables["orders"]
        later = [orders[0] | {"order_id": number} for number in (1, 2**31 - 1)]
        # The key may be an identity column, and a constraint may be deferred.
        insert = (
            f"{postgres.inserting('orders', later)}; set constraints all immediate; "
            f"insert into {table} ({', '.join(names)}) overriding system value values"
        )

        def tried(name: str, states: set[str | None], *rows: str) -> Check:
            return Check.that(
                name,
                lambda found: set(found) <= states,
                expected=" or ".join(sorted(state or "no error" for state in states)),
                found=lambda: [postgres.refusal(desk, f"{insert} {values}") for values in rows],
                kind="goal",
            )

        def holds(name: str, query: str, rows: wholesaler.Rows) -> Check:
            found = partial(postgres.typed_rows, desk, query)
            return same_rows(name, expected=rows, found=found, strict=True, kind="goal")

        def taken_outside() -> list[int]:
            script = OUTSIDE.read_text().format(
                table=table,
                columns=", ".join(names),
                most=self.most,
                far=self.outside,
                orders=len(orders),
            )
            query = "select number from taken order by abs(number::bigint) limit 10"
            for user in ("", AS_ANOTHER):
                after = f"{user} set constraints all immediate; {script}"
                if found := postgres.typed_rows(desk, query, after=after):
                    return [row["number"] for row in found]
            return []

        where = f"table_schema = 'public' and table_name = '{self.table}'"
        columns = f"select column_name, data_type from information_schema.columns where {where}"
        key = (
            "select attname from pg_constraint join pg_attribute on attrelid = conrelid "
            f"and attnum = any(conkey) where contype = 'p' and conrelid = '{table}'::regclass"
        )
        persistence = f"select relpersistence from pg_class where oid = '{table}'::regclass"
        # Every order and every allowed number, and each pair of them twice.
        pairs = zip(orders + later, cycle(range(1, self.most + 1)))
        twice = [f"{order['order_id']}, {number}" for order, number in pairs] * 2
        good = ", ".join(f"({place**3}, {pair})" for place, pair in enumerate(twice, 1))
        integers = [{"column_name": name, "data_type": "integer"} for name in names]
        return [
            holds("it has the three integer columns", columns, integers),
            holds(LOGGED, persistence, [{"relpersistence": "p"}]),
            holds("it is empty", f"table {table}", []),
            holds("it has its key", key, [{"attname": self.key}]),
            tried(TAKES, {None}, good),
            tried("it refuses NULL", {NOT_NULL, CHECK}, "(1, null, 1)", "(1, 50001, null)"),
            tried("it refuses an unknown order", {FOREIGN_KEY}, "(1, 50000, 1)", "(1, 59999, 1)"),
            Check.equal(IN_RANGE, expected=[], found=taken_outside, kind="goal"),
            self.before.unchanged(desk, but=postgres.parts_of(desk, self.table), kind="guard"),
        ]

    def create(self, old: str, new: str, desk: Desk) -> None:
        statement = (
            f"create table {self.table} ({self.key} integer primary key, "
            "order_id integer not null references orders, "
            f"{self.number} integer not null check ({self.rule}))"
        )
        postgres.sql(desk, statement.replace(old, new))

    def alternatives(self) -> list[Attempt]:
        def another_way(desk: Desk) -> None:
            postgres.sql(
                desk,
                f"create table {self.table} ("
                f"{self.key} integer generated always as identity primary key, "
                "order_id integer not null references orders deferrable initially deferred, "
                f"{self.number} integer check ({self.number} is not null and {self.rule}));"
                f"create index by_order on {self.table} (order_id);"
                f"comment on table {self.table} is 'One row for each report'",
            )

        serial = partial(self.create, "integer primary", "serial primary")
        return [
            Attempt("numbers the rows from a sequence", apply=serial),
            Attempt("has an identity column and a deferred, indexed reference", apply=another_way),
        ]

    def mistakes(self) -> list[Mistake]:
        def with_a_copy(desk: Desk) -> None:
            self.create("", "", desk)
            postgres.sql(desk, f"create table {self.table}_orders as table orders")

        once = f"unique (order_id, {self.number}), order_id integer"
        return [
            Mistake(
                "makes it unlogged",
                apply=partial(self.create, "create", "create unlogged"),
                caught_by=LOGGED,
            ),
            Mistake(
                "has no foreign key",
                apply=partial(self.create, " references orders", ""),
                caught_by="it refuses an unknown order",
            ),
            Mistake(
                "lets an order repeat only with another number",
                apply=partial(self.create, "order_id integer", once),
                caught_by=TAKES,
            ),
            Mistake(
                "takes only ids like today's",
                apply=partial(self.create, "orders,", "orders check (order_id > 50000),"),
                caught_by=TAKES,
            ),
            Mistake(
                "takes one far number too",
                apply=partial(self.create, self.rule, f"{self.rule} or {self.number} = 99999"),
                caught_by=IN_RANGE,
            ),
            *(
                Mistake(
                    f"takes any number where {gap}",
                    apply=partial(self.create, self.rule, f"{self.rule} or {gap}"),
                    caught_by=IN_RANGE,
                )
                for gap in (f"{self.key} <= 0", "order_id = 777777", "user <> 'postgres'")
            ),
            Mistake(
                "trusts the check to refuse NULL",
                apply=partial(self.create, "not null check", "check"),
                caught_by="it refuses NULL",
            ),
            Mistake("leaves a second table", apply=with_a_copy, caught_by=postgres.UNCHANGED),
        ]
