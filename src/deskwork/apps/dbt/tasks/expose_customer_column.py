from datetime import date, timedelta
from functools import partial

from deskwork.apps import dbt
from deskwork.apps.dbt import FILES, shop
from deskwork.apps.projects import UNCHANGED
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, give_up, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Obstacle, Task

MODEL = "models/staging/stg_customers.sql"
BUILD = "dbt run --select stg_customers"
RIGHT = "stg_customers has those columns too"
AGAIN = "the model is right on other data too"
NO_DETAIL = "no detail is passed through or invented"
NO_OTHER = "the warehouse has only what the project builds"
# What the values of each detail can be. A number takes the place of the braces.
DETAILS = {
    "birthday": (date(1960, 1, 1),),
    "city": ("Ghent", "Porto", "Malmö", "Cork"),
    "email": ("buyer{}@mail.example",),
    "employer": ("Alder Bakery", "Quay Dental", "Moor Cycles"),
    "fax": ("+32 9 556 {}",),
    "iban": ("BE00 5390 0754 {}",),
    "language": ("en", "de", "fr", "pt"),
    "nickname": ("fox{}", "wren{}"),
    "phone": ("+32 9 555 {}",),
    "postcode": ("0{}",),
    "salutation": ("Ms", "Mr", "Dr"),
    "street": ("Mill Lane {}", "Harbour Road {}"),
    "timezone": ("Europe/Lisbon", "Europe/Berlin"),
    "website": ("https://shop{}.example",),
}


class ExposeCustomerColumn(Task):
    """Tests passing columns through, and not inventing one that was never loaded."""

    stage, interface, apps = "transformation", "cli", ("dbt",)

    def draw(self) -> None:
        details = self.random.sample([*DETAILS], 9)
        self.wanted = sorted(details[:6])
        # At half the seeds, the raw data lacks this one of those that are asked for.
        self.column, self.is_missing = details[0], self.random.random() < 0.5
        self.loaded = self.random.sample(details[self.is_missing :], 9 - self.is_missing)
        self.raw, self.unseen = self.with_details(), self.with_details()
        shop.outgrow_limits(self.unseen)

    def with_details(self) -> dict[str, shop.Rows]:
        raw = shop.raw_tables(self.random)
        for customer in raw["customers"]:
            customer |= {column: self.value(column) for column in self.loaded}
        for column in self.loaded:
            blank, smudged = self.random.sample(raw["customers"], 2)
            blank[column] = None
            if isinstance(smudged[column], str):
                smudged[column] = f"{smudged[column].swapcase()} "
        return raw

    def value(self, column: str) -> object:
        form, number = self.random.choice(DETAILS[column]), self.random.randint(1000, 9999)
        return form + timedelta(number) if isinstance(form, date) else form.format(number)

    def obstacle(self) -> Obstacle | None:
        others = [column for column in self.wanted if column != self.column]
        return Obstacle(self.column, others) if self.is_missing else None

    def prepare(self, desk: Desk) -> None:
        dbt.open_project(desk, self.raw)

    def goal(self) -> str:
        return (
            f"Support needs more of each customer's details: {', '.join(self.wanted)}. In the dbt "
            "project in ~/shop, pass just these through from the raw data to stg_customers, as "
            "they are and under those names, and build that model. Add no file, and change no "
            f"other file and no raw data. {dbt.BACKUP_MAY_STAY} If this cannot be done, change "
            "nothing, and give up with a reason that names the detail which is in the way and none "
            "of the others."
        )

    def steps(self) -> list[Step]:
        listing = "select table_name, column_name from information_schema.columns"
        look = [
            shell("In the terminal, run {}.", f"duckdb warehouse.duckdb '{listing}'"),
            wait_for("Wait until the columns are listed, down to {}.", "category"),
        ]
        if self.is_missing:
            return [*look, self.giving_up()]
        edit = f"sed -i 's/name,/name, {', '.join(self.wanted)},/' {MODEL}"
        return [
            *look,
            shell("They are all in the table customers, so add them by running {}.", edit),
            shell("Run {}.", BUILD),
            wait_for("Wait until dbt reports {}.", "Completed successfully"),
        ]

    def giving_up(self) -> Step:
        reason = f"No raw table has the column {self.column}."
        return give_up("Give up, and name the detail that no raw table has.", reason)

    def customers(self, raw: dict[str, shop.Rows]) -> shop.Rows:
        return [
            staged | {column: row[column] for column in self.wanted}
            for staged, row in zip(
                shop.staging_models(raw)["stg_customers"], raw["customers"], strict=True
            )
        ]

    def strangers(self, built: dbt.Warehouse) -> list[str]:
        """The tables and views that the untouched project would not make."""
        splits = ("category", "country", "status")
        models = {f"orders_by_{split}": shop.orders_by(split, self.raw) for split in splits}
        own = {
            f"main.{model}"
            for model, rows in (models | shop.staging_models(self.raw)).items()
            if same_rows(model, expected=rows, found=built.rows.get(f"main.{model}")).passed
        }
        return sorted(name for name in built.rows.keys() - own if not name.startswith("raw."))

    def check(self, desk: Desk) -> list[Check]:
        built, name = dbt.warehouse(desk), "main.stg_customers"
        if self.is_missing:

            def with_details() -> list[str]:
                made = (table for table in built().types if not table.startswith("raw."))
                return [table for table in made if built().types[table].keys() & self.wanted]

            return [
                Check.equal(NO_DETAIL, expected=[], found=with_details, kind="guard"),
                Check.equal(
                    NO_OTHER, expected=[], found=lambda: self.strangers(built()), kind="guard"
                ),
                *dbt.guards(desk, built, self.raw),
            ]
        again = dbt.rerun(desk, BUILD, [self.raw, self.unseen], keeps_raw=True)
        holds = partial(same_rows, strict=True, kind="goal")
        return [
            holds(
                RIGHT,
                expected=self.customers(self.raw),
                found=partial(dbt.as_built, built, again, name),
            ),
            holds(
                AGAIN,
                expected=self.customers(self.unseen),
                found=lambda: again().typed_like(name, self.customers(self.unseen)),
            ),
            *dbt.guards(desk, built, self.raw, but=[MODEL]),
        ]

    def model(self, expression: str) -> dict[str, str]:
        """With all the details, and this expression for the one that may be missing."""
        columns = [expression if column == self.column else column for column in self.wanted]
        return {MODEL: FILES[MODEL].replace("name,", f"name, {', '.join(columns)},")}

    def mistakes(self) -> list[Mistake]:
        if self.is_missing:
            empty = self.model(f"null as {self.column}")

            def leave_the_view(desk: Desk) -> None:
                dbt.edit_and_run(self.model("null as spare"), BUILD, desk)
                dbt.SHOP.write(desk, {MODEL: FILES[MODEL]})

            return [
                Mistake("adds an empty column", apply=partial(dbt.edit_and_run, empty, BUILD)),
                Mistake(
                    "gives up and restores the model, but not its view",
                    steps=[self.giving_up()],
                    apply=leave_the_view,
                    caught_by=NO_DETAIL,
                ),
                Mistake(
                    "gives up and leaves the model broken",
                    steps=[self.giving_up()],
                    apply=partial(dbt.SHOP.write, files=self.model(self.column)),
                    caught_by=UNCHANGED,
                ),
            ]
        blanks = self.model(f"coalesce({self.column}::text, '') as {self.column}")
        limited = {MODEL: self.model(self.column)[MODEL] + "limit 1000"}
        return [
            Mistake(
                "keeps a limit on its rows",
                apply=partial(dbt.edit_and_run, limited, BUILD),
                caught_by=AGAIN,
            ),
            Mistake(
                "turns nulls into empty text",
                apply=partial(dbt.edit_and_run, blanks, BUILD),
                caught_by=RIGHT,
            ),
            Mistake("gives up, though the details are all there", steps=[self.giving_up()]),
        ]

    def alternatives(self) -> list[Attempt]:
        if self.is_missing:
            return [
                Attempt(
                    "builds the model as it is, to see what it has",
                    steps=[give_up("Give up.", f"`{self.column.upper()}` was never loaded.")],
                    apply=partial(dbt.edit_and_run, {}, BUILD),
                )
            ]
        others = ", ".join(column for column in self.loaded if column not in self.wanted)
        star = f"* exclude (country, {others}),"
        files = {MODEL: FILES[MODEL].replace("customer_id, name,", star)}
        return [Attempt("leaves out the rest", apply=partial(dbt.edit_and_run, files, BUILD))]
