from datetime import date, timedelta
from functools import partial

from deskwork.apps import dlt, mariadb
from deskwork.apps.dlt import LOADED, LOADER, RUN, SCRIPT
from deskwork.apps.projects import Contents
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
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
COPIED = "the warehouse holds the two tables, less the private columns"
AGAIN = "two runs on other data copy it once"


class CopyWithoutPrivateColumns(Task):
    """Tests writing a pipeline that takes some of a database's tables and columns."""

    stage, interface, apps = "ingestion", "cli", ("dlt", "mariadb")

    def draw(self) -> None:
        pick, between = self.random.choice, self.random.randint
        staff = range(1, between(30, 45))
        self.source: dict[str, list[Row]] = {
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
        self.table, self.private = (
            pick(["teams", "absences", "courses"]),
            self.random.sample([*PRIVATE], 2),
        )
        self.dataset = pick(["hr", "staff", "workforce"])
        names = {"table": self.table, "private": self.private, "dataset": self.dataset}
        self.script = dlt.snippet("load_staff.txt", **names)

    def prepare(self, desk: Desk) -> None:
        mariadb.start(desk)
        mariadb.load(desk, DATABASE, dlt.snippet("staff.sql"), self.source)
        LOADER.write(desk, dlt.project("staff") | dlt.secrets(DATABASE))
        desk.open_terminal(LOADER.folder)

    def goal(self) -> str:
        return (
            f"Write a dlt pipeline, ~/loader/{SCRIPT}, that copies the tables employees and "
            f"{self.table}, and no other, from the MariaDB database {DATABASE} into the schema "
            f"{self.dataset} of ~/loader/warehouse.duckdb, and run it. Leave out the employees' "
            f"{' and '.join(PRIVATE[column] for column in self.private)}, and keep every other "
            "column. Running it again must not double any row. Do not change the source."
        )

    def steps(self) -> list[Step]:
        return [
            shell("In the terminal, run {}.", f"mariadb {DATABASE} -e 'describe employees'"),
            shell("Write the pipeline by running {}.", f"cat > {SCRIPT} <<'END'\n{self.script}END"),
            shell("Run {}.", RUN),
            wait_for("Wait until dlt reports that the package {}.", LOADED),
        ]

    def compare(self, name: str, contents: Contents, source: mariadb.Tables) -> Check:
        expected = [
            {"in": f"{self.dataset}.{table}"}
            | {k: v for k, v in row.items() if k not in self.private}
            for table in ("employees", self.table)
            for row in source[table]
        ]
        found = [
            {"in": table} | {k: v for k, v in row.items() if not k.startswith("_dlt")}
            for table, rows in contents.rows.items()
            if "._dlt" not in table and not table.startswith(f"{self.dataset}_staging.")
            for row in rows
        ]
        return same_rows(name, expected=expected, found=found)

    def check(self, desk: Desk) -> list[Check]:
        checks = [
            self.compare(COPIED, LOADER.contents(desk), self.source),
            mariadb.is_unchanged(desk, DATABASE, self.source),
        ]
        if all(check.passed for check in checks):
            other = {table: rows[1::2] for table, rows in self.source.items()}
            contents = dlt.rehearse(desk, DATABASE, dlt.snippet("staff.sql"), [other, other])
            checks += [self.compare(AGAIN, contents, other)]
        return checks

    def run_with(self, old: str, new: str, desk: Desk) -> None:
        dlt.edit_and_run({SCRIPT: self.script.replace(old, new)}, desk)

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "lets one private column through",
                apply=partial(self.run_with, str(self.private), str(self.private[:1])),
                caught_by=COPIED,
            ),
            Mistake("appends", apply=partial(self.run_with, "replace", "append"), caught_by=AGAIN),
        ]

    def alternatives(self) -> list[Attempt]:
        return [Attempt("merges on the keys", apply=partial(self.run_with, "replace", "merge"))]
