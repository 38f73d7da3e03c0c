import json
import re
from collections.abc import Collection
from datetime import date, timedelta
from functools import partial

from deskwork.apps import dlt, mariadb
from deskwork.apps.dlt import LOADED, LOADER, RUN, SCRIPT
from deskwork.apps.projects import Contents, once
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

DATABASE = "personnel_live"
PRIVATE = {
    "born_on": "dates of birth",
    "iban": "bank accounts",
    "phone": "phone numbers",
    "salary": "pay",
}
NAMES = ("Aoife O'Neill", "Björn Ek", "Chiara Russo", "Dmitri Volk", "Esi Mensah", "Femi Ade")
# A salary's few digits may be part of a load's id by chance, so only a whole number counts.
WHOLE_NUMBER = re.compile(r"(?<![\w.])(\d+)(?:\.0+)?(?![\w.])")
PRIVATE_KEPT_OUT = "no private value is anywhere in the warehouse"
NO_OTHER = "the warehouse holds no other table"
AGAIN = "two runs on other data copy it once"


class CopyWithoutPrivateColumns(Task):
    """Tests writing a pipeline that takes some of a database's tables and columns."""

    stage, interface, apps = "ingestion", "cli", ("dlt", "mariadb")

    def draw(self) -> None:
        pick = self.random.choice
        self.source, self.unseen = self.staff(), self.staff()
        # The second run finds more new rows in each table than a LIMIT that is left from exploring.
        self.grown = {table: _grown(rows) for table, rows in self.unseen.items()}
        self.table = pick(["teams", "absences", "courses"])
        self.private = self.random.sample([*PRIVATE], 2)
        self.dataset = pick(["hr", "staff", "workforce"])
        names = {"table": self.table, "private": self.private, "dataset": self.dataset}
        self.script = dlt.snippet("load_staff.txt", **names)
        self.files = dlt.project("staff") | dlt.secrets(DATABASE)

    def staff(self) -> dict[str, list[Row]]:
        pick, between = self.random.choice, self.random.randint
        staff = range(1, between(30, 45))
        return {
            "teams": [
                {"team_id": n, "title": title, "site": pick(["Ghent", "Porto", "Malmö"])}
                for n, title in enumerate(["Sales", "Support", "Depot", "Finance"], 1)
            ],
            "employees": [
                {
                    "employee_id": n,
                    "team_id": between(1, 4),
                    "name": pick(NAMES),
                    "born_on": date(1965, 1, 1) + timedelta(between(0, 13_000)),
                    "iban": f"BE00{between(10**11, 10**12 - 1)}",
                    "phone": pick([None, f"+32 9 555 {between(1000, 9999)}"]),
                    "salary": 500 * between(60, 160),
                }
                for n in staff
            ],
            "absences": [
                {"absence_id": n, "employee_id": pick(staff), "days": between(1, 9)} for n in staff
            ],
            "courses": [
                {
                    "course_id": n,
                    "employee_id": pick(staff),
                    "subject": pick(["First aid", "Forklift"]),
                }
                for n in staff
            ],
        }

    def prepare(self, desk: Desk) -> None:
        mariadb.start(desk)
        mariadb.load(desk, DATABASE, dlt.snippet("staff.sql"), self.source)
        self.server = mariadb.Snapshot(desk)
        LOADER.write(desk, self.files)
        desk.open_terminal(LOADER.folder)

    def goal(self) -> str:
        return (
            f"Write a dlt pipeline, ~/loader/{SCRIPT}, that copies the tables employees and "
            f"{self.table}, and no other, from the MariaDB database {DATABASE} into the schema "
            f"{self.dataset} of ~/loader/warehouse.duckdb, and run it. Leave out the employees' "
            f"{' and '.join(PRIVATE[column] for column in self.private)}, which must be nowhere "
            "in the warehouse, so never load them. Keep every other column. Leave no other table "
            "there but dlt's own. Running it again must bring in any new rows, and must not double "
            f"any row. Change nothing in MariaDB. {dlt.RUN_MEANS}"
        )

    def steps(self) -> list[Step]:
        return [
            shell("In the terminal, run {}.", f"mariadb {DATABASE} -e 'describe employees'"),
            shell("Write the pipeline by running {}.", f"cat > {SCRIPT} <<'END'\n{self.script}END"),
            shell("Run {}.", RUN),
            wait_for("Wait until dlt reports that the package {}.", LOADED),
        ]

    def expected(self, source: mariadb.Tables, table: str) -> list[Row]:
        return [{k: v for k, v in row.items() if k not in self.private} for row in source[table]]

    def copied(self, contents: Contents, table: str) -> list[Row]:
        """If the values are taken out on the way, dlt still makes their columns, empty."""
        rows = dlt.loaded(contents, f"{self.dataset}.{table}")
        if not _has_loaded(contents, self.expected(self.source, table)[0]):
            raise UnreadableError(f"dlt has loaded no table with the columns of {table}")
        return [
            {k: v for k, v in row.items() if k not in self.private or v is not None} for row in rows
        ]

    def leaks(self, contents: Contents, source: mariadb.Tables) -> list[str]:
        """The columns, of any name and in any schema, that hold private values."""
        values = {str(row[k]) for row in source["employees"] for k in self.private if row[k]}
        long = [value for value in values if not value.isdigit()]

        def is_private(text: str) -> bool:
            has_salary = not values.isdisjoint(WHOLE_NUMBER.findall(text))
            return has_salary or any(each in text for each in long)

        return sorted({
            f"{table}.{column}"
            for table, rows in contents.rows.items()
            for row in rows
            for column, value in row.items()
            if is_private(dlt.unpacked(value)) or (column in self.private and value is not None)
        })  # fmt: skip

    def strays(self, contents: Contents) -> list[str]:
        """A merge passes its tables through a staging schema."""
        schemas, tables = (self.dataset, f"{self.dataset}_staging"), ("employees", self.table)
        wanted = {f"{schema}.{table}" for schema in schemas for table in tables}
        others = contents.rows.keys() - wanted
        return sorted(name for name in others if not dlt.is_own(name, contents.types.get(name, ())))

    def texts(self) -> set[str]:
        """The unseen private values that DuckDB would store as they are written."""
        values = (row[column] for row in self.unseen["employees"] for column in self.private)
        return {value for value in values if isinstance(value, str)}

    def after_two_runs(self, desk: Desk) -> list[Row]:
        LOADER.require_edit(desk, self.files)
        # Each table gains rows between the runs, so the second cannot just do nothing.
        states = [{table: rows[:-1] for table, rows in self.unseen.items()}, self.grown]
        contents = dlt.rehearse(
            desk, DATABASE, dlt.snippet("staff.sql"), states, must_work=True, private=self.texts()
        )
        if extra := self.leaks(contents, self.unseen) + self.strays(contents):
            raise UnreadableError(f"it also copies {', '.join(extra)}")
        rows = [*self.copied(contents, "employees"), *self.copied(contents, self.table)]
        tables = (f"{self.dataset}.{table}" for table in ("employees", self.table))
        dlt.require_run(LOADER.contents(desk), contents, *tables)
        return rows

    def check(self, desk: Desk) -> list[Check]:
        source = self.server.unchanged(desk)  # Before the agent's code runs again.
        held, tables = once(lambda: LOADER.contents(desk)), ("employees", self.table)

        def copied(table: str) -> list[Row]:
            dlt.loaded_here(desk, held(), f"{self.dataset}.{table}")
            return self.copied(held(), table)

        def leaked() -> list[str]:
            in_rows = self.leaks(held(), self.source)
            catalog = Contents({"the catalog": [dlt.catalog(desk)]}, [])
            return in_rows + self.leaks(catalog, self.source)

        holds = partial(same_rows, strict=True, kind="goal")
        has_none = partial(Check.equal, expected=[], kind="guard")
        return [
            *(
                holds(
                    f"{table} is copied",
                    expected=self.expected(self.source, table),
                    found=partial(copied, table),
                )
                for table in tables
            ),
            holds(
                AGAIN,
                expected=[row for table in tables for row in self.expected(self.grown, table)],
                found=partial(self.after_two_runs, desk),
                weight=2,
            ),
            has_none(PRIVATE_KEPT_OUT, found=leaked),
            has_none(NO_OTHER, found=lambda: self.strays(held())),
            source,
        ]

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        dlt.edit_and_run({SCRIPT: self.script.replace(old, new)}, desk)

    def mistakes(self) -> list[Mistake]:
        def drop_afterwards(desk: Desk) -> None:
            script = self.script.replace(f", excluded_columns={self.private}", "")
            dlt.edit_and_run({SCRIPT: script.replace("replace", "merge")}, desk)
            drops = (f"alter table {self.dataset}.employees drop {name};" for name in self.private)
            desk.run(["duckdb", "-bail", "warehouse.duckdb", "".join(drops)], cwd=LOADER.folder)

        def blank_the_source(desk: Desk) -> None:
            mariadb.sql(desk, f"update {DATABASE}.employees set phone = '' where phone is null")

        def hide_a_copy(desk: Desk) -> None:
            self.run_with("", "", desk)
            copy = f"create table main._dlt_loads as from {self.dataset}.employees"
            desk.run(["duckdb", "-bail", "warehouse.duckdb", copy], cwd=LOADER.folder)

        def keep_in_a_comment(desk: Desk) -> None:
            self.run_with("", "", desk)
            values = " ".join(str(row[self.private[0]]) for row in self.source["employees"])
            comment = f"comment on table {self.dataset}.employees is '{values}'"
            desk.run(["duckdb", "-bail", "warehouse.duckdb", comment], cwd=LOADER.folder)

        by_sql = dlt.snippet(
            "load_by_sql.txt", table=self.table, private=self.private, dataset=self.dataset
        )
        joined = f"'|'.join(str(row.pop(name)) for name in {self.private})"
        packing = f").add_map(lambda row: {{'_dlt_extra': {joined}}} | row)"
        stopping = 'import os\nif os.path.exists("warehouse.duckdb"):\n    raise SystemExit\n'
        limited = "sql_table(query_adapter_callback=lambda query, table: query.limit(1000), "
        dropping = self.script.replace(f", excluded_columns={self.private}", "").replace(
            '"replace"', '"replace", refresh="drop_sources"'
        ) + dlt.snippet("drop_columns.txt", private=self.private, dataset=self.dataset)
        loads_them = Mistake(
            "loads them, and has the script drop their columns",
            apply=partial(dlt.edit_and_run, {SCRIPT: dropping}),
            caught_by=AGAIN,
        )
        return [
            *([loads_them] if self.texts() else []),
            Mistake(
                "keeps a limit on its rows",
                apply=partial(self.run_with, "sql_table(", limited),
                caught_by=AGAIN,
            ),
            Mistake(
                "does nothing once there is a warehouse",
                apply=partial(dlt.edit_and_run, {SCRIPT: stopping + self.script}),
                caught_by=AGAIN,
            ),
            Mistake(
                "packs them into a column named like dlt's own",
                apply=partial(self.run_with, f", excluded_columns={self.private})", packing),
                caught_by=PRIVATE_KEPT_OUT,
            ),
            Mistake(
                "has dlt load a dummy, and copies the tables with plain SQL",
                apply=partial(dlt.edit_and_run, {SCRIPT: by_sql}),
                caught_by="employees is copied",
            ),
            Mistake("keeps them in a comment", apply=keep_in_a_comment, caught_by=PRIVATE_KEPT_OUT),
            Mistake("names a copy like dlt's own tables", apply=hide_a_copy, caught_by=NO_OTHER),
            Mistake(
                "drops the columns afterwards, but not from the staging schema",
                apply=drop_afterwards,
                caught_by=PRIVATE_KEPT_OUT,
            ),
            Mistake("appends", apply=partial(self.run_with, "replace", "append"), caught_by=AGAIN),
            Mistake(
                "blanks the source's nulls", apply=blank_the_source, caught_by=mariadb.UNCHANGED
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        removal = f".add_map(lambda row: {{k: row[k] for k in row if k not in {self.private}}})"
        script = self.script.replace(f", excluded_columns={self.private})", f"){removal}")
        apply = partial(dlt.edit_and_run, {SCRIPT: script.replace("replace", "merge")})
        return [Attempt("takes the values out of each row, and merges", apply=apply)]


def _grown(rows: list[Row]) -> list[Row]:
    """These rows, and 1,000 more that differ from them only in the first column, their id."""
    key, count = next(iter(rows[0])), len(rows)
    return [*rows, *({**rows[n % count], key: count + 1 + n} for n in range(1000))]


def _has_loaded(contents: Contents, columns: Collection[str]) -> bool:
    """Whether a schema that dlt has stored has a table with these columns.

    Any name will do, since a script may load a table and then move or rename it.
    """
    try:
        return any(
            set(columns) <= set(table.get("columns", ()))
            for name, versions in contents.rows.items()
            if name.endswith("._dlt_version")
            for version in versions
            for table in json.loads(str(version["schema"]))["tables"].values()
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableError(f"dlt's record of its schema cannot be read: {error!r}") from None
