import re
from datetime import date, timedelta
from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import courier, moves
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.superset.server import run_script
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, select, wait_for, write
from deskwork.core.task import Mistake

FILE = "/home/user/Downloads/diesel.csv"
RIGHT = "the table holds the file's values, as dates and numbers"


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

    def furnish(self, desk: Desk) -> tuple[str, str]:
        lines = [
            f"{day:%d/%m/%Y};{region};{str(price).replace('.', ',')}\n"
            for day, region, price in self.prices
        ]
        desk.write(FILE, "".join(["week;region;price\n", *lines]))
        return "/databaseview/list/", "Courier"

    def goal(self) -> str:
        return (
            "A supplier has sent ~/Downloads/diesel.csv, with semicolons between its fields, "
            "decimal commas, and dates that begin with the day. Upload it through Superset as the "
            f"table {self.table} in the database Courier, so that it becomes a dataset with just "
            "the file's columns, in which week is a date and price a number. Change nothing else."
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
        now = superset.Contents.of(desk)
        dataset = now.get("dataset", self.table)
        [rows] = courier.select(desk, f"select * from {self.table}")
        # SQLite keeps a date as text, with or without the time of day.
        found = [
            {key: re.sub(r"[ T]00:00[:.0]*$", "", str(value)) for key, value in row.items()}
            for row in rows
        ]
        expected = [{"week": day, "region": area, "price": cost} for day, area, cost in self.prices]
        return [
            same_rows(RIGHT, expected=expected, found=found),
            Check.equal(
                "the dataset is that table",
                expected=(self.database, ""),
                found=(dataset.details["database"], dataset.details["sql"]),
            ),
            *self.rest_is_unchanged(desk, now),
        ]

    def upload(self, desk: Desk, **changes: str) -> None:
        form = {"type": "csv", "schema": "main", "table_name": self.table, "delimiter": ";"}
        form |= {"decimal_character": ",", "column_dates": "week", "day_first": "true"}
        url = f"http://127.0.0.1:{superset.PORT}/api/v1/database/{self.database}/upload/"
        run_script(desk, "upload", url=url, path=FILE, form=form | changes)

    def mistakes(self) -> list[Mistake]:
        commas = partial(self.upload, decimal_character=".")
        return [
            Mistake("leaves the prices as text", apply=commas, caught_by=RIGHT),
            Mistake(
                "reads the month first",
                apply=partial(self.upload, day_first="false"),
                caught_by=RIGHT,
            ),
        ]
