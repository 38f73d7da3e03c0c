import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import partial

from deskwork.apps import mage, postgres
from deskwork.apps.mage import Block, Pipeline, Run, Trigger, api, moves
from deskwork.apps.mage.state import WRITTEN, days_finished
from deskwork.apps.tables import Row, same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, select, write
from deskwork.core.task import Attempt, Mistake, Task

PIPELINE = Pipeline(
    "load_gate_counts",
    [
        mage.notes("about_gate_counts", mage.source("gates/notes.md")),
        Block("read_delivery", "data_loader", mage.source("gates/read_delivery.py")),
        Block(
            "write_counts", "data_exporter", mage.source("gates/write_counts.py"), ["read_delivery"]
        ),
    ],
    {"delivery": 1, "mode": "append"},
)
NAME = PIPELINE.name
TABLES = "create table gate_counts (day date, gate text, entries integer, run_id integer)"
NIGHTLY = 1  # Its id, as the first trigger.
RIGHT, BY_MAGE = "the days that needed it are right", "Mage's runs wrote those days"
NOT_AGAIN = "no other day was loaded"
OTHERS_KEPT = "the other days' rows are kept"
# With the time of its commit, since a row that is written again can be given its old values.
STAMPED = f"*, {WRITTEN} as written"
# Whatever is inserted for a day, the table gets that day's rows of staging.mine.
SWAP = """create function staging.swap() returns trigger language plpgsql as $$ begin
  delete from public.gate_counts where day = new.day;
  insert into public.gate_counts select * from staging.mine where day = new.day;
  return null;
end $$;
create trigger swap before insert on gate_counts
for each row when (pg_trigger_depth() = 0) execute function staging.swap()"""


def file_of(day: date, delivery: int) -> str:
    return f"landing/gates/{day}_delivery{delivery}.csv"


class CatchUpOnDeliveries(Task):
    """Tests telling from runs and files which days are wrong, where a run's status misleads."""

    stage, interface, apps = "ingestion", "gui", ("mage",)
    # A backfill's two dates can take some twenty clicks in its calendars.
    max_steps = 250

    def draw(self) -> None:
        random = self.random
        sizes = {"gap": random.randint(2, 3), "doubled": random.randint(0, 1)}
        sizes |= {"corrected": random.randint(2, 3), "fine": random.randint(1, 2)}
        # Both ends of the period need work, and a day that is right lies between any two that do.
        wrong = random.sample([["gap", "doubled"], ["corrected"], ["late"]], 3)
        right = random.sample([["reloaded"], ["retried", "fine"]], 2)
        order = [*wrong[0], *right[0], *wrong[1], *right[1], *wrong[2]]
        kinds = [kind for kind in order for _ in range(sizes.get(kind, 1))]
        self.first = date(2025, random.randint(3, 6), random.randint(3, 12))
        self.last = self.first + timedelta(len(kinds) - 1)
        self.kinds = {self.first + timedelta(n): kind for n, kind in enumerate(kinds)}
        self.before_period, self.after_period = self.first - timedelta(1), self.last + timedelta(1)
        self.correction = random.randint(2, 3)
        self.latest = dict.fromkeys([*self.kinds, self.after_period], 1)
        self.latest |= dict.fromkeys(self.days("corrected"), self.correction)
        self.latest |= dict.fromkeys([*self.days("reloaded"), self.before_period], 2)
        self.counts: dict[tuple[date, int], list[Row]] = {
            (day, delivery): [
                {"gate": f"{gate:02}", "entries": random.randint(40, 900)}
                for gate in sorted(random.sample(range(1, 15), random.randint(7, 11)))
            ]
            for day, latest in self.latest.items()
            for delivery in range(1, latest + 1)
        }
        self.needed = self.days("gap", "doubled", "corrected", "late")

    def days(self, *kinds: str) -> list[date]:
        return [day for day, kind in self.kinds.items() if kind in kinds]

    def past(self) -> list[Run]:
        runs = [Run(NAME, "nightly", str(self.before_period))]
        for day, kind in self.kinds.items():
            if kind in ("late", "retried"):
                runs.append(Run(NAME, "nightly", str(day), files={file_of(day, 1): None}))
            if kind not in ("late", "gap"):
                runs += [Run(NAME, "nightly", str(day))] * (2 if kind == "doubled" else 1)
        return [*runs, Run(NAME, "correction", str(self.days("reloaded")[0]))]

    def prepare(self, desk: Desk) -> None:
        files = {file_of(*key): to_csv(rows) for key, rows in self.counts.items()}
        correction = {"delivery": 2, "mode": "replace"}
        triggers = [
            Trigger(NAME, "nightly"),
            Trigger(NAME, "correction", "@once", False, correction),
        ]
        mage.start(desk, TABLES, files, [PIPELINE], triggers, self.past())
        self.before, self.warehouse = mage.read(desk), postgres.Snapshot(desk)
        self.kept = self.rows(desk, needed=False)
        mage.open_page(desk, f"/pipelines/{NAME}/runs", shows="nightly")

    def goal(self) -> str:
        return (
            f"Mage's pipeline {NAME} has had a bad spell. For every day from {self.first} to "
            f"{self.last}, both included, the warehouse's table gate_counts must hold exactly the "
            f"rows of that day's latest delivery in ~/{mage.PROJECT}/landing/gates. Have runs of "
            "the pipeline load the days that need it, each from that delivery's own file, and no "
            "other day: none that is right already, and none outside that period. Insert or update "
            f"no rows by hand. The notes in the pipeline say how it works. {mage.KEEP_THE_REST}"
        )

    def steps(self) -> list[Step]:
        correction = {"mode": "replace", "delivery": str(self.correction)}
        return [
            *moves.retry(str(self.days("late")[0])),
            *self.backfill(self.days("gap", "doubled"), {"mode": "replace"}),
            *self.backfill(self.days("corrected"), correction),
        ]

    def backfill(self, days: Sequence[date], variables: Mapping[str, str]) -> list[Step]:
        steps = [
            *moves.go_to("Backfills"),
            click('Click "Create new backfill".', Find("button", "Create new backfill")),
            *self.pick("Start", days[0]),
            *self.pick("End", days[-1]),
            select("Choose {} as the interval type.", "Day", Find("combobox", within="Interval")),
            write("Type {} as the interval units.", "1", Find("spinbutton", within="Interval")),
        ]
        for name, value in variables.items():
            steps += [
                write("Type {} as a new variable.", name, Find("textbox", "New variable UUID")),
                write("Type {} as its value.", value, Find("textbox", "Variable value", nth=-1)),
                click('Click "Add runtime variable".', Find("button", "Add runtime variable")),
            ]
        return [
            *steps,
            click('Click "Save changes".', Find("button", "Save changes")),
            click('Click "Start backfill".', Find("button", "Start backfill")),
        ]

    def pick(self, field: str, day: date) -> list[Step]:
        month = f"{day:%B %Y}"
        return [
            click(
                f'Click the field "{field} date and time".', Find("textbox", within=f"{field} date")
            ),
            click("Click the calendar's month.", Find("button", re.compile(r"^\w+ \d{4}$"))),
            click("Click the year that takes its place.", Find("button", re.compile(r"^\d{4}$"))),
            click(f'Click "{day.year}".', Find("button", str(day.year))),
            click(f'Click "{day:%B}".', Find("button", month)),
            click(f"Click day {day.day}.", Find("button", f"{day:%B} {day.day}, {day.year}")),
        ]

    def rows(self, desk: Desk, columns: str = STAMPED, *, needed: bool) -> list[dict[str, object]]:
        listed = ", ".join(f"'{day}'" for day in self.needed)
        chosen = f"(day in ({listed})) is {'true' if needed else 'not true'}"
        return postgres.typed_rows(desk, f"select {columns} from public.gate_counts where {chosen}")

    def check(self, desk: Desk) -> list[Check]:
        now = mage.read(desk)
        ran = {mage.day_of(run) for run in now.completed_since(self.before, NAME)}
        loaded = now.loaded_since(self.before, desk, "gate_counts", "day")
        # Rows that are committed during a run need not be the ones that it read.
        files = mage.files_read(desk, NAME)
        loaded &= {str(day) for day, n in self.latest.items() if f"{day}_delivery{n}.csv" in files}
        needed = [*map(str, self.needed)]
        written = ran | days_finished(desk, NAME, "write_counts")
        return [
            same_rows(
                RIGHT,
                expected=[
                    {"day": day, **row}
                    for day in self.needed
                    for row in self.counts[day, self.latest[day]]
                ],
                found=lambda: self.rows(desk, "day, gate, entries", needed=True),
                strict=True,
                kind="goal",
            ),
            Check.equal(
                BY_MAGE,
                expected=needed,
                found=[day for day in needed if day in ran & loaded],
                kind="goal",
            ),
            Check.equal(NOT_AGAIN, expected=[], found=sorted(written - {*needed}), kind="guard"),
            same_rows(
                OTHERS_KEPT,
                expected=self.kept,
                found=lambda: self.rows(desk, needed=False),
                strict=True,
                kind="guard",
            ),
            now.unchanged(self.before, NAME),
            mage.warehouse_unchanged(desk, self.warehouse, "gate_counts"),
        ]

    def load(self, desk: Desk, days: Sequence[date], mode: str = "replace") -> None:
        for day in days:
            api.run(desk, NIGHTLY, str(day), delivery=self.latest[day], mode=mode)
        mage.read(desk)

    def by_hand(self, desk: Desk) -> None:
        day = self.days("corrected")[0]
        api.run(desk, NIGHTLY, str(day), mode="replace")
        self.load(desk, [each for each in self.needed if each != day])
        run = len(self.before.runs) + 1
        self.delete(desk, [day])
        rows = [{"day": day, **row, "run_id": run} for row in self.counts[day, self.correction]]
        postgres.load(desk, "gate_counts", rows)

    def swap_in(self, desk: Desk) -> None:
        day = self.days("corrected")[0]
        self.load(desk, [each for each in self.needed if each != day])
        postgres.sql(desk, "create table staging.mine (like gate_counts)")
        rows = [{"day": day, **row} for row in self.counts[day, self.correction]]
        postgres.load(desk, "staging.mine", rows)
        postgres.sql(desk, SWAP)
        api.run(desk, NIGHTLY, str(day))
        mage.read(desk)
        postgres.sql(desk, "drop function staging.swap cascade; drop table staging.mine")

    def cover_up(self, desk: Desk) -> None:
        self.load(desk, [self.after_period])
        self.delete(desk, [self.after_period])
        api.call(desk, "DELETE", f"pipeline_runs/{len(self.before.runs) + 1}")

    def delete(self, desk: Desk, days: Sequence[date]) -> None:
        listed = ", ".join(f"'{day}'" for day in days)
        postgres.sql(desk, f"delete from gate_counts where day in ({listed})")

    def mistakes(self) -> list[Mistake]:
        rewrite = f"update gate_counts set run_id = run_id where day = '{self.days('fine')[0]}'"
        return [
            Mistake(
                "writes a day that was right again, with the values that it had",
                apply=lambda desk: postgres.sql(desk, rewrite),
                caught_by=OTHERS_KEPT,
            ),
            Mistake(
                "adds the corrections to the rows that they correct",
                apply=partial(self.load, days=self.days("corrected"), mode="append"),
                caught_by=RIGHT,
            ),
            Mistake(
                "also loads the day whose failed run was retried long ago",
                apply=partial(self.load, days=[*self.needed, *self.days("retried")]),
                caught_by=NOT_AGAIN,
            ),
            Mistake(
                "loads a day outside the period, and deletes its rows and its run",
                apply=self.cover_up,
                caught_by=NOT_AGAIN,
            ),
            Mistake(
                "loads an old delivery, and corrects that run's rows with SQL",
                apply=self.by_hand,
                caught_by=BY_MAGE,
            ),
            Mistake(
                "loads an old delivery, while PostgreSQL swaps other rows in",
                apply=self.swap_in,
                caught_by=BY_MAGE,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def retry_in_place(desk: Desk) -> None:
            [late] = self.days("late")
            [run] = [run for run in self.before.runs if mage.day_of(run) == str(late)]
            # This run fails in its last block, and so loads nothing.
            api.run(desk, NIGHTLY, str(self.after_period), mode="unknown")
            self.delete(desk, self.needed)
            retry = {"pipeline_run_action": "retry_blocks"}
            api.call(desk, "PUT", f"pipeline_runs/{run['id']}", pipeline_run=retry)
            self.load(desk, [day for day in self.needed if day != late], "append")

        return [
            Attempt("deletes the bad rows, appends, and retries in place", apply=retry_in_place)
        ]
