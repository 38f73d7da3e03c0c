from functools import partial

from deskwork.apps import snowflake
from deskwork.apps.tables import same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Mistake, Task

STORES = ("Bergen, Bryggen", "Cork", "Delft", "Leeds, Kirkgate", "Lyon", "Riga, Centrs")
NOTES = ("rain", "market day", "door counter, estimated", None, None)
TABLE = "create table footfall (day date, store string, visitors int, note string)"


class LoadThroughStage(Task):
    """Tests a stage, PUT and COPY INTO, with a file format and one file that must stay out."""

    stage, interface, apps = "warehousing", "cli", ("snowflake",)

    def draw(self) -> None:
        self.name = self.random.choice(["footfall_stage", "door_counts", "store_inbox"])
        self.missing = self.random.choice(["NA", "-", "none"])
        first = self.random.randint(10, 25)
        self.days = {
            day: [
                {
                    "day": f"2025-04-{day}",
                    "store": store,
                    "visitors": self.random.randint(80, 2400),
                    "note": self.random.choice(NOTES),
                }
                for store in STORES
            ]
            for day in range(first, first + 3)
        }
        self.loaded, *self.new = self.days
        self.days[self.new[0]][0]["note"] = None

    def prepare(self, desk: Desk) -> None:
        snowflake.start(desk)
        for day, rows in self.days.items():
            text = to_csv([row | {"note": row["note"] or self.missing} for row in rows])
            desk.write(f"footfall/2025-04-{day}.csv", text)
        desk.open_terminal()
        snowflake.sql(desk, TABLE, snowflake.insert("footfall", self.days[self.loaded]))

    def goal(self) -> str:
        return (
            f"{snowflake.SETTING} ~/footfall has a CSV file for each day's visitors. Create the "
            f"internal stage {self.name}, upload the files of the days that the table footfall "
            "lacks, and load them from there. The table must end with each day's rows once, and "
            f'with NULL where a file says "{self.missing}". Leave those files in the stage.'
        )

    def statements(self, days: list[int]) -> list[str]:
        options = (
            f"skip_header = 1 field_optionally_enclosed_by = '\"' null_if = ('{self.missing}')"
        )
        return [
            f"create stage {self.name};",
            *(f"put file:///home/user/footfall/2025-04-{day}.csv @{self.name};" for day in days),
            f"copy into footfall from @{self.name}\nfile_format = (type = csv {options});",
        ]

    def steps(self) -> list[Step]:
        create, *puts, copy = self.statements(self.new)
        uploads = []
        for day, put in zip(self.new, puts, strict=True):
            uploads += [
                shell(f"Upload the file of April {day} with {{}}.", put),
                wait_for("Wait until the result names {}.", f"{day}.csv.gz"),
            ]
        return [
            shell("Run {} to see the files.", "head -3 footfall/*"),
            *snowflake.open_shell(),
            shell("Run {} to see what is loaded.", "select distinct day from footfall;"),
            wait_for("Wait for the result, which ends with {}.", "Time Elapsed"),
            shell("Create the stage with {}.", create),
            wait_for("Wait until it says {}.", "successfully created"),
            *uploads,
            shell("Load them with {}.", copy),
            wait_for("Wait until the result has a column {}.", "rows_loaded"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        staged = snowflake.rows(desk, f"list @{self.name}") or []
        names = " ".join(file["name"] for file in staged)
        return [
            same_rows(
                "the table holds each day once",
                expected=[row for rows in self.days.values() for row in rows],
                found=snowflake.rows(desk, "select * from footfall"),
            ),
            Check(
                "the stage holds the new days' files",
                all(f"/2025-04-{day}.csv" in names for day in self.new),
                found=names,
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        def load(desk: Desk, days: list[int], without: str = "") -> None:
            snowflake.sql(desk, *(each.replace(without, "") for each in self.statements(days)))

        rows = [row for day in self.new for row in self.days[day]]
        return [
            Mistake(
                "loads the first day again",
                apply=partial(load, days=list(self.days)),
                caught_by="the table holds each day once",
            ),
            Mistake(
                "keeps the placeholder as text",
                apply=partial(load, days=self.new, without=f"null_if = ('{self.missing}')"),
                caught_by="the table holds each day once",
            ),
            Mistake(
                "inserts the rows by hand",
                apply=lambda desk: snowflake.sql(desk, snowflake.insert("footfall", rows)),
                caught_by="the stage holds the new days' files",
            ),
        ]
