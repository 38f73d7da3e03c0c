import re
from functools import partial

from deskwork.apps import duckdb
from deskwork.apps.duckdb import FOLDER, chargers
from deskwork.apps.tables import same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake, Task

DATABASE = "finance.duckdb"


class ViewOverPayments(Task):
    """Tests a typed view over CSV files in a foreign format, which has to take in later files."""

    stage, interface, apps = "warehousing", "cli", ("duckdb",)

    def draw(self) -> None:
        self.view = self.random.choice(["payments", "card_payments", "settlements"])
        self.status = self.random.choice(["settled", "refunded"])
        self.months = {
            month: [
                {
                    "payment_id": session["session_id"],
                    "paid_on": session["day"],
                    "amount": round(session["energy_wh"] * 0.00059, 2),
                    "status": self.random.choice(["settled", "settled", "refunded", "declined"]),
                    "spelling": self.random.choice(["{}", "{}", "{} ", " {}"]),
                }
                for session in chargers.sessions(self.random, month, 60)
            ]
            for month in range(1, 5)
        }

    def write_month(self, desk: Desk, month: int) -> str:
        lines = ["Ref;Date;Amount;Status"]
        for payment in self.months[month]:
            day = ".".join(reversed(payment["paid_on"].split("-")))
            amount = f"{payment['amount']:.2f}".replace(".", ",")
            status = payment["status"].upper() if payment["payment_id"] % 4 else payment["status"]
            status = payment["spelling"].format(status)
            lines.append(f"{payment['payment_id']};{day};{amount};{status}")
        path = f"{FOLDER}/payments/2025-{month:02}.csv"
        desk.write(path, "\n".join(lines) + "\n")
        return path

    def prepare(self, desk: Desk) -> None:
        for month in (1, 2, 3):
            self.write_month(desk, month)
        self.sources = duckdb.Sources(desk, "payments")
        desk.open_terminal(FOLDER)

    def goal(self) -> str:
        return (
            "Our payment provider drops a CSV file into ~/lake/payments every month. In a new "
            f"DuckDB database, ~/lake/{DATABASE}, create the view {self.view}, which lists the "
            f"{self.status} payments of all those files, and of later ones as they arrive. Its "
            "columns are payment_id, paid_on as a DATE and amount as a DECIMAL with two places. "
            "It will be queried from ~/lake. Leave the files as they are."
        )

    def statement(self) -> str:
        return (
            f"create view {self.view} as\n"
            "select Ref as payment_id, strptime(Date, '%d.%m.%Y')::date as paid_on,\n"
            "replace(Amount, ',', '.')::decimal(9, 2) as amount\n"
            "from read_csv('payments/*.csv', delim = ';', all_varchar = true)\n"
            f"where lower(trim(Status)) = '{self.status}';"
        )

    def steps(self) -> list[Step]:
        return [
            shell("Run {} to see how a file is laid out.", "head payments/2025-01.csv"),
            *duckdb.open_shell(DATABASE),
            shell("Run {}.", self.statement()),
            shell("Run {} to see the result.", f"from {self.view} limit 5;"),
            shell("Leave the shell with {}.", ".quit"),
        ]

    def holds(self, name: str, desk: Desk, months: range) -> Check:
        expected = [
            {column: payment[column] for column in ("payment_id", "paid_on", "amount")}
            for month in months
            for payment in self.months[month]
            if payment["status"] == self.status
        ]
        found = duckdb.rows(desk, f"from {self.view}", DATABASE)
        return same_rows(name, expected=expected, found=found)

    def check(self, desk: Desk) -> list[Check]:
        both = f"select typeof(paid_on) || ' ' || typeof(amount) as types from {self.view} limit 1"
        [row] = duckdb.rows(desk, both, DATABASE) or [{"types": "none"}]
        types = row["types"]
        checks = [
            self.holds("it lists the right payments", desk, range(1, 4)),
            Check(
                "it has those types",
                bool(re.fullmatch(r"DATE DECIMAL\(\d+,2\)", types)),
                found=types,
            ),
            self.sources.unchanged(desk),
        ]
        if not all(check.passed for check in checks):
            return checks
        with desk.trial(FOLDER) as trial:
            self.write_month(trial, 4)
            return [*checks, self.holds("it takes in a later file", trial, range(1, 5))]

    def create(self, old: str, new: str, desk: Desk) -> None:
        duckdb.sql(desk, self.statement().replace(old, new), DATABASE)

    def alternatives(self) -> list[Attempt]:
        full = partial(self.create, "'payments/", f"'/home/user/{FOLDER}/payments/")
        return [Attempt("names the folder by its full path", apply=full)]

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "misses statuses with stray spaces",
                apply=partial(self.create, "trim(Status)", "Status"),
                caught_by="it lists the right payments",
            ),
            Mistake(
                "makes a table",
                apply=partial(self.create, "create view", "create table"),
                caught_by="it takes in a later file",
            ),
        ]
