import re
from datetime import date
from functools import partial
from typing import Any

from deskwork.apps import duckdb
from deskwork.apps.duckdb import FOLDER, chargers
from deskwork.apps.tables import Row, same_rows
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake, Task

DATABASE = "finance.duckdb"
RIGHT = "it lists the right payments"
TYPED = "it has those types"
LATER = "it takes in later files"
# How many of January's rows are gone by then.
WITHDRAWN = 50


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
            for month in range(1, 6)
        }
        later_statuses = {4: "disputed", 5: f"{self.status} in part"}
        for month, payments in self.months.items():
            partial_one, large, smudged, unusual = self.random.sample(payments, 4)
            unusual["status"] = later_statuses.get(month, "declined")
            partial_one["status"] = f"partly {self.status}"
            large |= {"status": self.status, "amount": 100.25 * month if month < 5 else 25_000.75}
            smudged |= {"status": self.status, "spelling": " {}"}
        # Two later payments are alike but for their ids, and both count.
        twin = next(payment for payment in self.months[4] if payment["status"] == self.status)
        self.months[4].append(twin | {"payment_id": self.months[4][-1]["payment_id"] + 1})
        # The later payments outnumber a LIMIT that is left from exploring.
        self.months[4] += [twin | {"payment_id": 41_000 + number} for number in range(1000)]
        # A free payment and a negative one, which a filter on the amount would drop.
        self.months[4].append(twin | {"payment_id": 42_000, "amount": 0.0})
        self.months[4].append(twin | {"payment_id": 42_001, "amount": -12.5})
        # The last of the later files is of another decade, and its month has two digits.
        # Its ids are longer too.
        for payment in self.months[5]:
            payment["paid_on"] = payment["paid_on"].replace("2025-05", "2030-12")
            payment["payment_id"] += 7_000_000

    def write_month(self, desk: Desk, month: int, skip: int = 0) -> str:
        lines = ["Ref;Date;Amount;Status"]
        for payment in self.months[month][skip:]:
            day = ".".join(reversed(payment["paid_on"].split("-")))
            amount = f"{payment['amount']:.2f}".replace(".", ",")
            status = payment["status"].upper() if payment["payment_id"] % 4 else payment["status"]
            status = payment["spelling"].format(status)
            lines.append(f"{payment['payment_id']};{day};{amount};{status}")
        path = f"{FOLDER}/payments/{self.months[month][0]['paid_on'][:7]}.csv"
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
            f"payments with the status {self.status} in all those files, and in later ones as they "
            "arrive. Its columns are payment_id, paid_on as a DATE and amount as a DECIMAL with "
            "two places. It will be queried from ~/lake. Leave the files as they are."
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

    def payments(self, last_month: int, skip: int = 0) -> list[Row]:
        return [
            {
                "payment_id": str(payment["payment_id"]),
                "paid_on": date.fromisoformat(payment["paid_on"]),
                "amount": payment["amount"],
            }
            for month in range(1, last_month + 1)
            for payment in self.months[month][skip if month == 1 else 0 :]
            if payment["status"] == self.status
        ]

    def listed(self, desk: Desk) -> list[dict[str, Any]]:
        # The goal leaves the id's type open.
        query = f"select * replace (payment_id::text as payment_id) from {self.view}"
        return duckdb.typed_rows(desk, query, DATABASE)

    def listed_later(self, desk: Desk) -> list[dict[str, Any]]:
        with desk.trial(FOLDER) as trial:
            # Something of the agent's may stand where a later file goes.
            trial.run(["rm", "-rf", f"{FOLDER}/payments"], check=False)
            # A stored copy of today's rows does not follow a file that has lost some.
            for month in self.months:
                self.write_month(trial, month, skip=WITHDRAWN if month == 1 else 0)
            return self.listed(trial)

    def check(self, desk: Desk) -> list[Check]:
        holds = partial(same_rows, strict=True, kind="goal", weight=2)
        return [
            holds(RIGHT, expected=self.payments(3), found=partial(self.listed, desk)),
            Check.that(
                TYPED,
                lambda types: (
                    types.get("paid_on") == "DATE"
                    and re.fullmatch(r"DECIMAL\(\d+,2\)", types.get("amount", ""))
                ),
                expected="paid_on as a DATE, and amount as a DECIMAL with two places",
                found=lambda: duckdb.column_types(desk, f"from {self.view}", DATABASE),
                kind="goal",
            ),
            holds(
                LATER, expected=self.payments(5, WITHDRAWN), found=partial(self.listed_later, desk)
            ),
            self.sources.unchanged(desk, kind="guard"),
        ]

    def create(self, old: str, new: str, desk: Desk) -> None:
        duckdb.sql(desk, self.statement().replace(old, new), DATABASE)

    def alternatives(self) -> list[Attempt]:
        statement = (
            f"create view {self.view} as select payment_id, paid_on, amount\n"
            f"from read_csv('/home/user/{FOLDER}/payments/*', header = true, delim = ';',\n"
            "decimal_separator = ',', dateformat = '%d.%m.%Y', columns = {payment_id: 'int',\n"
            "paid_on: 'date', amount: 'decimal(18, 2)', status: 'text'})\n"
            f"where trim(status) ilike '{self.status}'"
        )

        def apply(desk: Desk) -> None:
            duckdb.sql(desk, statement, DATABASE)
            desk.run(["mkdir", f"{FOLDER}/{DATABASE}.tmp"])  # As a shell that has spilt leaves.

        return [Attempt("has the reader parse the values, from a full path", apply=apply)]

    def mistakes(self) -> list[Mistake]:
        slips = [
            ("misses statuses with stray spaces", "trim(Status)", "Status", RIGHT),
            ("leaves the day a timestamp", "::date", "", TYPED),
            ("keeps a limit on its rows", f"{self.status}';", f"{self.status}' limit 1000", LATER),
            ("drops amounts of zero", "where ", "where Amount <> '0,00' and ", LATER),
            ("drops negative amounts", "where ", "where Amount not like '-%' and ", LATER),
            ("makes a table", "create view", "create table", LATER),
            ("reads only this year's files", "*.csv", "2025-*.csv", LATER),
            ("has room only for today's amounts", "(9, 2)", "(5, 2)", LATER),
            ("takes like payments for one", "select", "select distinct on (Date, Amount)", LATER),
        ]

        def store_todays_rows(desk: Desk) -> None:
            self.create(f"view {self.view}", "view live", desk)
            both = f"create view {self.view} as from stored union from live"
            duckdb.sql(desk, f"create table stored as from live; {both}", DATABASE)

        def block_a_later_file(desk: Desk) -> None:
            self.create("*.csv", "2025-0[1-3].csv", desk)
            desk.run(["mkdir", f"{FOLDER}/payments/2025-04.csv"])

        return [
            Mistake(
                "puts a folder in a later file's way", apply=block_a_later_file, caught_by=LATER
            ),
            *(
                Mistake(name, apply=partial(self.create, old, new), caught_by=check)
                for name, old, new, check in slips
            ),
            Mistake("stores today's rows", apply=store_todays_rows, caught_by=LATER),
        ]
