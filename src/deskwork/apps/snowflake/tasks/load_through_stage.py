import re
from collections.abc import Iterable
from datetime import date, datetime

from deskwork.apps import snowflake
from deskwork.apps.projects import once
from deskwork.apps.tables import Row, from_csv, same_rows, to_csv
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, shell, wait_for
from deskwork.core.task import Attempt, Mistake, Task

STORES = ("Bergen, Bryggen", "Cork", "Delft", "Leeds, Kirkgate", "Lyon", "Riga, Centrs")
NOTES = ("rain", "market day", "door counter, estimated", None, None)
TABLE = "create table footfall (day date, store string, visitors int, note string)"
RIGHT = "the table holds each new day once"
COPIED = "COPY INTO loaded them from the stage"
STAGED = "the stage holds their files"
KEPT = "the day that was loaded is unchanged"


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
        self.days[self.new[1]][0]["note"] = f"{self.missing} at the side door"
        self.files = {
            f"2025-04-{day}.csv": to_csv([r | {"note": r["note"] or self.missing} for r in rows])
            for day, rows in self.days.items()
        }

    def prepare(self, desk: Desk) -> None:
        snowflake.start(desk)
        for name, text in self.files.items():
            desk.write(f"footfall/{name}", text)
        desk.open_terminal()
        snowflake.sql(desk, TABLE, snowflake.insert("footfall", self.days[self.loaded]))
        self.before = snowflake.Account(desk)

    def goal(self) -> str:
        return (
            f"{snowflake.SETTING} ~/footfall has a CSV file for each day's visitors. Create the "
            f"internal stage {self.name}, upload only the files of the days that the table "
            "footfall lacks, and load them from there straight into that table, with COPY INTO. "
            "It must end with each day's rows once, and with NULL where a whole field says "
            f'"{self.missing}". Do not type any row into an INSERT. Leave those files in the '
            "stage, and ~/footfall as it is. Change nothing else, and leave nothing else behind "
            "but any file formats that you make."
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

    def rows(self, *days: int) -> list[Row]:
        return [row | {"day": date(2025, 4, day)} for day in days for row in self.days[day]]

    def is_like(self, name: str, text: str) -> bool:
        """Whether a text has just that file's counts. Its heading and notes may be tidied."""
        rows = from_csv(self.files[name])
        has_counts = all(row[key] in text for row in rows for key in ("day", "store", "visitors"))
        return has_counts and text.count("2025-04-") == len(rows)

    def check(self, desk: Desk) -> list[Check]:
        table = once(lambda: snowflake.typed_rows(desk, "select * from footfall"))
        first, names = datetime(2025, 4, self.loaded), [f"2025-04-{day}.csv" for day in self.new]

        def file_name(path: str) -> str:
            return path.rpartition("/")[2].removesuffix(".gz")

        def staged() -> list[str]:
            stages = snowflake.typed_rows(desk, "show stages")
            if (self.name, "INTERNAL") not in [(s["name"].lower(), s["type"]) for s in stages]:
                raise UnreadableError(f"there is no lasting internal stage {self.name}")
            listed = snowflake.typed_rows(desk, f"list @{self.name}")
            held = {file_name(file["name"]) for file in listed}
            for path, text in snowflake.staged_files(desk, self.name).items():
                if (name := file_name(path)) in held & {*names} and not self.is_like(name, text):
                    raise UnreadableError(f"the staged {name} is not that day's file")
            return sorted(held)

        def copied() -> list[str]:
            added = {*map(_gist, snowflake.copied_rows(desk, self.name, "footfall", _gist))}
            return [
                name
                for name, day in zip(names, self.new, strict=True)
                if all(_gist(row.values()) in added for row in self.days[day])
            ]

        def changed_files() -> list[str]:
            now = {name: desk.read_text(f"footfall/{name}") for name in desk.files("footfall")}
            return sorted({name for name, _ in now.items() ^ self.files.items()})

        return [
            same_rows(
                RIGHT,
                expected=self.rows(*self.new),
                found=lambda: [row for row in table() if row.get("day") != first],
                strict=True,
                kind="goal",
                weight=2,
            ),
            Check.equal(STAGED, expected=names, found=staged, kind="goal"),
            Check.equal(COPIED, expected=names, found=copied, kind="goal"),
            same_rows(
                KEPT,
                expected=self.rows(self.loaded),
                found=lambda: [row for row in table() if row.get("day") == first],
                strict=True,
                kind="guard",
            ),
            Check.equal("the files are unchanged", expected=[], found=changed_files, kind="guard"),
            self.before.guard(desk, "rows footfall", f"stage {self.name}", "format *"),
        ]

    def upload(self, days: list[int], desk: Desk, *then: str) -> None:
        """With Snowflake's client, since that is what sends the files."""
        statements = [*self.statements(days)[:-1], *then]
        desk.run(["snow", "sql", "--stdin"], stdin="\n".join(statements))

    def alternatives(self) -> list[Attempt]:
        then = (
            "create file format counts type = csv skip_header = 1 "
            "field_optionally_enclosed_by = '\"';",
            f"copy into footfall from @{self.name} file_format = (format_name = 'counts');",
            f"update footfall set note = null where note = '{self.missing}';",
        )
        name = "names a file format, and clears the placeholder afterwards"
        undoing = (
            "create stage first_try; create file format if not exists public.plain;",
            f"put file:///home/user/footfall/2025-04-{self.loaded}.csv @%footfall;",
            "drop stage first_try; drop file format plain; drop stage if exists first_try;",
            "create database scratch; drop database scratch;",
            "create schema trial; create stage trial.files; drop schema trial; use schema public;",
            f"rm @%footfall; remove @{self.name}/2025-04-{self.loaded};",
            self.statements([])[-1],
            TABLE.replace("table footfall", "table if not exists footfall") + ";",
        )
        rebuilding = (
            TABLE.replace("footfall", "tidy") + ";",
            self.statements([])[-1],
            "insert into tidy select distinct * from footfall;",
            "drop table footfall; alter table tidy rename to footfall;",
        )
        picking = (
            "copy into footfall (day, store, note, visitors) from (select to_date(t.$1), $2, "
            f"nullif($4, '{self.missing}'), $3::int from @{self.name} t) "
            "file_format = (type = csv skip_header = 1 field_optionally_enclosed_by = '\"');"
        )
        return [
            Attempt(
                "picks and converts the fields in the copy's query",
                apply=lambda desk: self.upload(self.new, desk, picking),
            ),
            Attempt(
                "rebuilds the table after the copy",
                apply=lambda desk: self.upload(self.new, desk, *rebuilding),
            ),
            Attempt(name, apply=lambda desk: self.upload(self.new, desk, *then)),
            Attempt(
                "uploads and makes too much, and takes that back",
                apply=lambda desk: self.upload([*self.days], desk, *undoing),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        copy = self.statements([])[-1]
        blank = "update footfall set note = '' where note is null and day > '2025-04-{}';"
        detour = (
            f"begin; {copy} rollback;",
            TABLE.replace("footfall", "scratch") + ";",
            copy.replace("into footfall", "into scratch"),
            "insert into footfall select * from scratch; drop table scratch;",
        )
        stand_in = (
            f"alter table footfall rename to aside; {TABLE};",
            copy,
            "insert into aside select * from footfall;",
            "drop table footfall; alter table aside rename to footfall;",
        )

        namesake = (
            "create schema scratch; use schema scratch;",
            *self.statements(self.new)[:-1],
            copy.replace("into footfall", "into public.footfall"),
            f"drop stage {self.name}; drop schema scratch;",
        )

        def type_in(desk: Desk) -> None:
            self.upload(self.new, desk, copy)
            real = [row for day in self.new for row in self.days[day]]
            clearing = f"delete from footfall where day > '2025-04-{self.loaded}'"
            snowflake.sql(desk, clearing, snowflake.insert("footfall", real))

        def stage_dummies(desk: Desk) -> None:
            for day in self.new:
                dummies = [row | {"store": "x"} for row in self.days[day]]
                desk.write(f"dummies/2025-04-{day}.csv", to_csv(dummies))
            real = [row for day in self.new for row in self.days[day]]
            script = "\n".join(self.statements(self.new)).replace("/footfall/", "/dummies/")
            desk.run(["snow", "sql", "--stdin"], stdin=script)
            clearing = "delete from footfall where store = 'x'"
            snowflake.sql(desk, clearing, snowflake.insert("footfall", real))

        def swap_dummies(desk: Desk) -> None:
            stage_dummies(desk)
            _, *puts, _ = self.statements(self.new)
            desk.run(["snow", "sql", "--stdin"], stdin="\n".join([f"rm @{self.name};", *puts]))

        return [
            Mistake(
                "copies from a stage of that name in another schema",
                apply=lambda desk: self.upload(self.new, desk, *namesake),
                caught_by=COPIED,
            ),
            Mistake("deletes the copied rows, and types them in", apply=type_in, caught_by=COPIED),
            Mistake("loads dummies, and inserts the rows", apply=stage_dummies, caught_by=STAGED),
            Mistake("also swaps them for the real files", apply=swap_dummies, caught_by=COPIED),
            Mistake(
                "loads the first day again",
                apply=lambda desk: self.upload([*self.days], desk, copy),
                caught_by=KEPT,
            ),
            Mistake(
                "has empty text for the placeholder",
                apply=lambda desk: self.upload(self.new, desk, copy, blank.format(self.loaded)),
                caught_by=RIGHT,
            ),
            Mistake(
                "rolls its copy back, copies into another table, and inserts from there",
                apply=lambda desk: self.upload(self.new, desk, *detour),
                caught_by=COPIED,
            ),
            Mistake(
                "copies into another table that has the name for a while",
                apply=lambda desk: self.upload(self.new, desk, *stand_in),
                caught_by=COPIED,
            ),
        ]


def _gist(row: Iterable[object]) -> tuple[str, ...]:
    """A row's day, store and count. Its note and a store's quotes may be tidied afterwards."""
    return tuple(re.sub(r"\W", "", str(value)).lower() for value in row)[:3]
