from deskwork.apps import duckdb
from deskwork.apps.answers import NOT_KWH, says_number
from deskwork.apps.duckdb import FOLDER, chargers
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, report, shell
from deskwork.core.task import Attempt, Mistake, Task

FILES = "read_parquet('sessions/*/*.parquet', union_by_name = true)"


class TotalStationEnergy(Task):
    """Tests a sum over Parquet files whose schema has drifted, and which overlap."""

    stage, interface, apps = "warehousing", "cli", ("duckdb",)

    def draw(self) -> None:
        self.station = self.random.choice(chargers.STATIONS)
        self.months = {month: chargers.sessions(self.random, month, 200) for month in range(1, 7)}
        self.first_in_kwh, self.resent = self.random.randint(3, 5), self.random.randint(1, 6)
        # Two sessions that differ only in their ids are still two, and one has been sent twice.
        *_, first, twin = self.months[self.resent]
        first["station"] = self.station
        twin |= first | {"session_id": twin["session_id"]}

    def prepare(self, desk: Desk) -> None:
        for month, sessions in self.months.items():
            rows = [dict(session) for session in sessions]
            if month >= self.first_in_kwh:
                for row in rows:
                    row["energy_kwh"] = row.pop("energy_wh") / 1000
            duckdb.write_parquet(desk, f"sessions/month={month}/part-0.parquet", rows)
            if month == self.resent:
                duckdb.write_parquet(desk, f"sessions/month={month}/part-1.parquet", rows[50:])
        self.sources = duckdb.Sources(desk, "sessions")
        desk.open_terminal(FOLDER)

    def goal(self) -> str:
        return (
            f"How many kWh did the station {self.station} deliver in all, to two decimals? Its "
            "charging sessions are among the Parquet files below ~/lake/sessions, which the "
            "DuckDB shell can read. The exporter was replaced along the way, and it has sent some "
            "sessions twice. Report just that number, and leave the files as they are."
        )

    def steps(self) -> list[Step]:
        total = (
            "select round(sum(coalesce(energy_kwh, energy_wh / 1000)), 2) as kwh\n"
            f"from (select distinct * from {FILES})\n"
            f"where station = '{self.station}';"
        )
        return [
            *duckdb.open_shell(),
            shell("Run {} to see the columns of all the files.", f"describe from {FILES};"),
            shell("Energy is in one of two columns, so run {}.", total),
            report('Report the number under "kwh".', str(self.energy(*self.months.values()))),
        ]

    def energy(self, *files: chargers.Rows) -> float:
        rows = [row for file in files for row in file if row["station"] == self.station]
        return float(sum(row["energy_wh"] for row in rows) / 1000)

    def check(self, desk: Desk) -> list[Check]:
        total = self.energy(*self.months.values())
        return [
            says_number(
                "the total is right",
                desk.answer,
                total,
                wrong_units=NOT_KWH,
                is_total=True,
                kind="goal",
            ),
            self.sources.unchanged(desk, kind="guard"),
        ]

    def alternatives(self) -> list[Attempt]:
        total = self.energy(*self.months.values())
        each = "select max(ifnull(energy_wh, energy_kwh * 1000)) as wh"
        sessions = f"{each} from {FILES} where station = '{self.station}' group by session_id"

        def ask_duckdb(desk: Desk) -> None:
            [row] = duckdb.typed_rows(desk, f"select sum(wh) / 1000 as kwh from ({sessions})")
            assert round(row["kwh"], 2) == total

        answer = report("Report it.", f"{self.station} delivered {total:,.2f}kWh in 2025.")
        return [Attempt("groups by session, and answers in a sentence", [answer], ask_duckdb)]

    def mistakes(self) -> list[Mistake]:
        files = list(self.months.values())
        totals = {
            "counts the resent sessions twice": self.energy(*files, self.months[self.resent][50:]),
            "sums only the column energy_kwh": self.energy(*files[self.first_in_kwh - 1 :]),
            "takes two like sessions for one": round(
                self.energy(*files) - self.energy(self.months[self.resent][-1:]), 2
            ),
        }
        return [
            Mistake(name, steps=[report("Report it.", str(total))], caught_by="the total is right")
            for name, total in totals.items()
        ]
