import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache, partial

from deskwork.apps import superset
from deskwork.apps.superset import courier, moves
from deskwork.apps.superset.contents import Item
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.superset.server import run_script
from deskwork.apps.tables import Row, same_rows, to_csv, with_types
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Attempt, Mistake

FILE = "/home/user/Downloads/diesel.csv"
UPLOADED = "Superset made the table from an upload, and the dataset is that table"
DATES = "week holds the file's dates, as dates"
PRICES = "price holds the file's prices, as numbers"
RIGHT = "the dataset holds the file's rows, and just its columns"
# See scripts/gunicorn.conf.py.
AS_UPLOADED = ".superset/uploaded.db"
# A table with its indexes and triggers. Names are left out, since they differ between the copies.
DEFINITION = """
    select type, sql like 'create unique %' as is_unique, substr(sql, instr(sql, '(')) as body
    from sqlite_schema where tbl_name = '{}' collate nocase order by 1, 2, 3
"""


class UploadFuelPrices(CourierTask):
    """Tests the upload dialog's settings, on a file in a continental format."""

    def draw(self) -> None:
        self.table = self.random.choice(["fuel_prices", "diesel_prices", "pump_prices"])
        first = date(2024, 1, 1) + timedelta(self.random.randrange(7))
        self.prices = [
            (first + timedelta(weeks=week), region, self.random.randint(1401, 1899) / 1000)
            for week in range(20)
            for region in courier.REGIONS
        ]

    def text(self) -> str:
        lines = [
            f"{day:%d/%m/%Y};{region};{str(price).replace('.', ',')}\n"
            for day, region, price in self.prices
        ]
        return "".join(["week;region;price\n", *lines])

    def furnish(self, desk: Desk) -> tuple[str, str]:
        desk.write(FILE, self.text())
        return "/databaseview/list/", "Courier"

    def goal(self) -> str:
        return (
            "A supplier has sent ~/Downloads/diesel.csv, with semicolons between its fields, "
            "decimal commas, and dates that begin with the day. Upload it through Superset as the "
            f"table {self.table} in the database Courier, so that it becomes a dataset with just "
            "the file's columns, in which week has a type for dates and price one for numbers. "
            "Another upload may replace a wrong one, but do not edit the table in any other way, "
            "and leave no second table or dataset behind. Keep the file as it is, and add or "
            "change nothing else."
        )

    def steps(self) -> list[Step]:
        def field(name: str) -> Find:
            return Find("combobox", name)

        return [
            click('Click "Upload file to database".', Find("menuitem", "Upload file to database")),
            click('Click "Upload CSV".', Find("link", "Upload CSV")),
            select(
                'Change the "Delimiter" to {}.', 'Semicolon ";"', Find("clickable", 'Comma ","')
            ),
            Step(
                'Use the "Select" button to choose diesel.csv in the Downloads folder.',
                {"type": "upload", "path": FILE},
                Find("button", "Select"),
            ),
            select('Choose {} under "Database".', "Courier", field("Select a database")),
            select('Choose {} under "Schema".', "main", field("Select a schema")),
            write('Type {} under "Table name".', self.table, Find("textbox", "Table Name")),
            click('Open the "File settings" section.', Find("tab", "File settings")),
            select(
                'Choose {} under "Columns to be parsed as dates".',
                "week",
                field("Choose columns to be parsed as dates"),
            ),
            moves.CLOSE_LIST,
            write(
                'Replace the "Decimal character" with {}.',
                ",",
                Find("textbox", re.compile("^Decimal character")),
            ),
            click('Turn on the switch for "DD/MM format dates".', Find("switch", "day first")),
            click('Click the "Upload" button.', Find("button", "Upload")),
            wait_for("Wait for the message {}.", "Data imported", fleeting=True),
        ]

    def check(self, desk: Desk) -> list[Check]:
        @cache
        def dataset() -> Item:
            return superset.Contents.of(desk).get("dataset", self.table)

        def origin() -> tuple[object, ...]:
            details = dataset().details
            whole = [DEFINITION.format(self.table), f"select * from {self.table}"]
            uploaded = run_script(desk, "select", statements=whole, path=AS_UPLOADED)["results"]
            is_uploaded = uploaded == courier.select(desk, *whole)
            own_sql = details["sql"] + "".join(details["columns"].values())
            return is_uploaded, details["database"], own_sql

        @cache
        def rows() -> list[dict[str, object]]:
            # SQLite keeps a date as text, so only the column's type tells the two apart.
            listing = f"select name, type from pragma_table_info('{self.table}')"
            [columns] = courier.select(desk, listing)
            read = superset.query(desk, dataset().id, [*dataset().details["columns"]])
            [found] = courier.select(desk, read.sql) if read.readable() else [[]]
            return with_types(found, {c["name"]: c["type"] for c in columns if c["name"] == "week"})

        expected = [{"week": day, "region": area, "price": cost} for day, area, cost in self.prices]

        def column(name: str, key: str) -> Check:
            def cut(whole: Sequence[Row]) -> list[Row]:
                return [{key: row.get(key)} for row in whole]

            return same_rows(
                name, expected=cut(expected), found=lambda: cut(rows()), strict=True, kind="goal"
            )

        return [
            Check.equal(UPLOADED, expected=(True, self.database, ""), found=origin, kind="goal"),
            column(DATES, "week"),
            column(PRICES, "price"),
            same_rows(RIGHT, expected=expected, found=rows, strict=True, kind="goal"),
            Check.equal(
                "the file is unchanged",
                expected=self.text(),
                found=lambda: desk.read_text(FILE),
                kind="guard",
            ),
            *self.guards(desk, but=[f"dataset {self.table}"], table=self.table),
        ]

    def upload(self, desk: Desk, path: str = FILE, **changes: str | None) -> None:
        form = {"type": "csv", "schema": "main", "table_name": self.table, "delimiter": ";"}
        form |= {"decimal_character": ",", "column_dates": "week", "day_first": "true"}
        url = f"http://127.0.0.1:{superset.PORT}/api/v1/database/{self.database}/upload/"
        run_script(desk, "upload", url=url, path=path, form={**form, **changes})

    def upload_a_copy(self, desk: Desk, dates: str | None = "week") -> None:
        """In the dialog's default format."""
        rows = [{"week": day, "region": area, "price": cost} for day, area, cost in self.prices]
        desk.write("plain.csv", to_csv(rows))
        plain = {"delimiter": ",", "decimal_character": ".", "day_first": "false"}
        self.upload(desk, "/home/user/plain.csv", column_dates=dates, **plain)

    def alternatives(self) -> list[Attempt]:
        def twice(desk: Desk) -> None:
            self.upload(desk, decimal_character=".", column_dates=None)
            indexed = {"index_column": "region", "dataframe_index": "true"}
            self.upload(desk, already_exists="replace", **indexed)

        return [
            Attempt("uploads a copy in the default format", apply=self.upload_a_copy),
            Attempt("replaces a bad first upload with an indexed one", apply=twice),
        ]

    def mistakes(self) -> list[Mistake]:
        def around_superset(desk: Desk) -> None:
            values = ", ".join(f"('{day}', '{area}', {cost})" for day, area, cost in self.prices)
            self.upload(desk, decimal_character=".")
            script = (
                f"drop table {self.table};"
                f"create table {self.table} (week DATE, region TEXT, price REAL);"
                f"insert into {self.table} values {values}"
            )
            desk.run(["sqlite3", courier.FILE], stdin=script)
            desk.write("empty.csv", "week;region;price\n")
            self.upload(desk, "/home/user/empty.csv", already_exists="append", column_dates=None)

        def index_afterwards(desk: Desk) -> None:
            self.upload(desk)
            index = f"create unique index one_price on {self.table} (week, region)"
            desk.run(["sqlite3", courier.FILE], stdin=index)

        commas = partial(self.upload, decimal_character=".")
        return [
            Mistake("leaves the prices as text", apply=commas, caught_by=PRICES),
            Mistake("adds an index by hand", apply=index_afterwards, caught_by=UPLOADED),
            Mistake(
                "reads the month first",
                apply=partial(self.upload, day_first="false"),
                caught_by=DATES,
            ),
            Mistake(
                "uploads the dates as ISO text",
                apply=partial(self.upload_a_copy, dates=None),
                caught_by=DATES,
            ),
            Mistake(
                "writes the table by hand, and appends an empty file",
                apply=around_superset,
                caught_by=UPLOADED,
            ),
        ]
